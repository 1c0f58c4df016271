// A condensate through its stages on the GPU, as in reference/gpe/evolution.hpp. Arrays are on the
// device. These calls wait for the stream.
#pragma once

#include "gpu/gpe/condensate.hpp"
#include "reference/gpe/evolution.hpp"

namespace reprise::gpu {

// They allocate their own memory.
gpe::History evolve_condensate(std::span<double> psi, const gpe::Protocol& protocol,
                               CondensateKernel kernel = CondensateKernel::tuned,
                               cudaStream_t stream = nullptr);
gpe::History evolve_condensate(std::span<std::complex<double>> psi, const gpe::Protocol& protocol,
                               CondensateKernel kernel = CondensateKernel::tuned,
                               cudaStream_t stream = nullptr);

constexpr std::int64_t condensate_scratch_bytes() {
  return sizeof(gpe::Row);
}

template <class T>
class CondensateRun : public gpe::Evolver {
 public:
  CondensateRun(std::span<T> psi, const gpe::Records& records, const gpe::Protocol& protocol,
                CondensateKernel kernel, void* scratch, cudaStream_t stream);

 private:
  void take_steps(std::int64_t done, std::int64_t count) override {
    condensate_.advance(done, count);
  }
  void normalise(double* norm) override { condensate_.normalise(norm); }
  void write_squares(gpe::Squares* squares) override { condensate_.write_squares(squares); }
  void write_integrals(gpe::Integrals* row) override { condensate_.write_integrals(row); }
  void write_density(double* density) override { condensate_.write_density(density); }
  void copy(void* to, const void* from, std::size_t bytes) override;

  cudaStream_t stream_;
  Condensate<T> condensate_;
};

}  // namespace reprise::gpu
