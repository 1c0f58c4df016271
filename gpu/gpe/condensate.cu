#include "gpu/gpe/condensate.hpp"
#include "gpu/gpe/scheme.cuh"

namespace reprise::gpu {

// Each plan of cuFFT may ask for as much again as its data.
std::int64_t condensate_bytes(const gpe::Model& model, bool is_real_time, CondensateKernel kernel) {
  const std::int64_t field = model.points() * std::int64_t{sizeof(double)};
  const std::int64_t state = is_real_time ? 2 * field : field;
  if (kernel == CondensateKernel::paper) return state + 5 * field + field / 2;
  return 2 * field + field / 4 + state / 4;
}

template <class T>
struct Condensate<T>::Parts {
  gpe_kernels::Evolution<OnDevice<T>> evolution;
  std::unique_ptr<gpe_kernels::Scheme> scheme;
};

template <class T>
Condensate<T>::Condensate(const gpe::Model& model, const gpe::Schedule& schedule,
                          CondensateKernel kernel, T* psi, cudaStream_t stream)
    : parts_(new Parts{{model, schedule, reinterpret_cast<OnDevice<T>*>(psi), stream}}) {
  parts_->scheme = kernel == CondensateKernel::paper ? make_paper_scheme(parts_->evolution)
                                                     : make_tuned_scheme(parts_->evolution);
}

template <class T>
Condensate<T>::~Condensate() = default;

template <class T>
void Condensate<T>::advance(std::int64_t done, std::int64_t count) {
  parts_->scheme->advance(done, count);
}

template <class T>
void Condensate<T>::normalise(double* norm) {
  parts_->evolution.integrator.normalise(norm);
}

template <class T>
void Condensate<T>::write_squares(gpe::Squares* squares) {
  parts_->evolution.integrator.write_squares(squares);
}

template <class T>
void Condensate<T>::write_integrals(gpe::Integrals* integrals) {
  double* field = parts_->evolution.field.data();
  write_density(field);
  parts_->scheme->convolve();
  parts_->evolution.integrator.write_integrals(field, integrals);
}

template <class T>
void Condensate<T>::write_density(double* density) {
  parts_->evolution.integrator.write_density(density);
}

template class Condensate<double>;
template class Condensate<std::complex<double>>;

}  // namespace reprise::gpu
