// cuSOLVER at its default tolerance, which is the machine's accuracy. Changing the layout to and
// from its column-major one is not timed. Where a routine overwrites A, a copy of A is.
#include <tuple>

#include "gpu/support/libraries.hpp"
#include "harness/workloads/svd/gram_peer.hpp"
#include "harness/workloads/svd/setup.hpp"

namespace reprise::harness::svd_adapter {
namespace {

using gpu::check;
using gpu::make_handle;

template <class T>
constexpr std::size_t type_index = (is_complex_v<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0);
template <class T>
using Element =
    std::tuple_element_t<type_index<T>, std::tuple<float, double, cuComplex, cuDoubleComplex>>;
template <class T>
constexpr cudaDataType type_code =
    std::array{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}[type_index<T>];

#define ROUTINE(library, name) \
  std::get<type_index<T>>(     \
      std::tuple(&library##S##name, &library##D##name, &library##C##name, &library##Z##name))

// Each routine's function sizes its workspace, and returns the call to time.
template <class T>
class Routines {
 public:
  static std::unique_ptr<Runner> runner_of(Cusolver routine, const svd::Shape& shape,
                                           const Bindings& bindings) {
    const Routines all(routine, shape, bindings);
    switch (routine) {
      case Cusolver::gesvdj_batched: return make_runner(all.gesvdj_batched(bindings));
      case Cusolver::gesvdj: return make_runner(all.gesvdj(bindings));
      case Cusolver::gesvda: return make_runner(all.gesvda(bindings));
      case Cusolver::gesvdp: return make_runner(all.gesvdp(bindings));
      case Cusolver::syev_batched: break;
    }
    return make_runner(all.syev_batched(bindings));
  }

 private:
  Routines(Cusolver routine, const svd::Shape& shape, const Bindings& bindings)
      : batch_(static_cast<int>(shape.batch)),
        m_(shape.rows),
        n_(shape.columns),
        k_(shape.values()),
        job_(left.is_in(bindings) ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR),
        stream_(bindings.stream),
        a_(static_cast<Element<T>*>(matrices.in(bindings).data)),
        s_(values.as<Real<T>>(bindings).data()),
        u_(vectors(bindings, left, m_, routine == Cusolver::gesvdj_batched ? m_ : k_)),
        v_(vectors(bindings, right, n_, routine == Cusolver::gesvdj_batched ? n_ : k_)),
        info_(sweeps(bindings).data()) {
    check(cusolverDnSetStream(handle_.get(), stream_));
  }

  auto gesvdj_batched(const Bindings& bindings) const {
    const auto settings = make_handle(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo);
    Element<T>* a = scratch(bindings, batch_ * elements(m_, n_));
    int size = 0;
    check(ROUTINE(cusolverDn, gesvdjBatched_bufferSize)(handle_.get(), job_, m_, n_, a, m_, s_, u_,
                                                        m_, v_, n_, &size, settings.get(), batch_));
    return [=, *this, work = scratch(bindings, size)] {
      copy_input(a);
      check(ROUTINE(cusolverDn, gesvdjBatched)(handle_.get(), job_, m_, n_, a, m_, s_, u_, m_, v_,
                                               n_, work, size, info_, settings.get(), batch_));
    };
  }

  auto gesvdj(const Bindings& bindings) const {
    const auto settings = make_handle(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo);
    Element<T>* a = scratch(bindings, batch_ * elements(m_, n_));
    int size = 0;
    check(ROUTINE(cusolverDn, gesvdj_bufferSize)(handle_.get(), job_, economy, m_, n_, a, m_, s_,
                                                 u_, m_, v_, n_, &size, settings.get()));
    return [=, *this, work = scratch(bindings, size)] {
      copy_input(a);
      for (std::int64_t i = 0; i < batch_; ++i) {
        check(ROUTINE(cusolverDn, gesvdj)(handle_.get(), job_, economy, m_, n_,
                                          a + i * elements(m_, n_), m_, s_ + i * k_,
                                          u_ + i * elements(m_, k_), m_, v_ + i * elements(n_, k_),
                                          n_, work, size, info_ + i, settings.get()));
      }
    };
  }

  auto gesvda(const Bindings& bindings) const {
    int size = 0;
    check(ROUTINE(cusolverDn, gesvdaStridedBatched_bufferSize)(
        handle_.get(), job_, k_, m_, n_, a_, m_, elements(m_, n_), s_, k_, u_, m_, elements(m_, k_),
        v_, n_, elements(n_, k_), &size, batch_));
    return [=, *this, work = scratch(bindings, size)] {
      check(ROUTINE(cusolverDn, gesvdaStridedBatched)(
          handle_.get(), job_, k_, m_, n_, a_, m_, elements(m_, n_), s_, k_, u_, m_,
          elements(m_, k_), v_, n_, elements(n_, k_), work, size, info_, nullptr, batch_));
    };
  }

  auto gesvdp(const Bindings& bindings) const {
    const auto settings = make_handle(cusolverDnCreateParams, cusolverDnDestroyParams);
    Element<T>* a = scratch(bindings, batch_ * elements(m_, n_));
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXgesvdp_bufferSize(handle_.get(), settings.get(), job_, economy, m_, n_, type,
                                       a, m_, real_type, s_, type, u_, m_, type, v_, n_, type,
                                       &bytes, &host_bytes));
    return [=, *this, work = bindings.scratch(static_cast<std::int64_t>(bytes)),
            host_work = std::vector<char>(host_bytes)]() mutable {
      copy_input(a);
      for (std::int64_t i = 0; i < batch_; ++i) {
        double perturbation = 0;
        check(cusolverDnXgesvdp(handle_.get(), settings.get(), job_, economy, m_, n_, type,
                                a + i * elements(m_, n_), m_, real_type, s_ + i * k_, type,
                                u_ + i * elements(m_, k_), m_, type, v_ + i * elements(n_, k_), n_,
                                type, work, bytes, host_work.data(), host_bytes, info_ + i,
                                &perturbation));
      }
    };
  }

  // -A^H A = V diag(-s^2) V^H, whose eigenvalues rise as the singular values fall. U = A V / s.
  auto syev_batched(const Bindings& bindings) const {
    const auto settings = make_handle(cusolverDnCreateParams, cusolverDnDestroyParams);
    const auto blas = make_handle(cublasCreate, cublasDestroy);
    check(cublasSetStream(blas.get(), stream_));
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXsyevBatched_bufferSize(handle_.get(), settings.get(), job_,
                                            CUBLAS_FILL_MODE_LOWER, n_, type, v_, n_, real_type, s_,
                                            type, &bytes, &host_bytes, batch_));
    return [=, *this, work = bindings.scratch(static_cast<std::int64_t>(bytes)),
            host_work = std::vector<char>(host_bytes)]() mutable {
      const auto multiply = ROUTINE(cublas, gemmStridedBatched);
      const Element<T> zero{0};
      const Element<T> one{1};
      const Element<T> minus_one{-1};
      check(multiply(blas.get(), CUBLAS_OP_C, CUBLAS_OP_N, n_, n_, m_, &minus_one, a_, m_,
                     elements(m_, n_), a_, m_, elements(m_, n_), &zero, v_, n_, elements(n_, n_),
                     batch_));
      check(cusolverDnXsyevBatched(handle_.get(), settings.get(), job_, CUBLAS_FILL_MODE_LOWER, n_,
                                   type, v_, n_, real_type, s_, type, work, bytes, host_work.data(),
                                   host_bytes, info_, batch_));
      const bool has_vectors = job_ == CUSOLVER_EIG_MODE_VECTOR;
      if (has_vectors) {
        check(multiply(blas.get(), CUBLAS_OP_N, CUBLAS_OP_N, m_, n_, n_, &one, a_, m_,
                       elements(m_, n_), v_, n_, elements(n_, n_), &zero, u_, m_, elements(m_, n_),
                       batch_));
      }
      const std::int64_t reals_in_column = has_vectors ? elements(m_, is_complex_v<T> ? 2 : 1) : 0;
      take_roots_and_divide(s_, elements(batch_, n_), reinterpret_cast<Real<T>*>(u_),
                            reals_in_column, stream_);
    };
  }

  static std::int64_t elements(std::int64_t rows, std::int64_t columns) { return rows * columns; }

  static Element<T>* scratch(const Bindings& bindings, std::int64_t count) {
    return static_cast<Element<T>*>(bindings.scratch(elements(count, sizeof(T))));
  }

  // cuSOLVER wants memory for the vectors even when it is not to compute them.
  Element<T>* vectors(const Bindings& bindings, const Output<>& side, int rows, int columns) const {
    return side.is_in(bindings) ? static_cast<Element<T>*>(side.in(bindings).data)
                                : scratch(bindings, batch_ * elements(rows, columns));
  }

  void copy_input(Element<T>* copy) const {
    check(cudaMemcpyAsync(copy, a_, batch_ * elements(m_, n_) * sizeof(T), cudaMemcpyDeviceToDevice,
                          stream_));
  }

  static constexpr int economy = 1;
  static constexpr cudaDataType type = type_code<T>;
  static constexpr cudaDataType real_type = type_code<Real<T>>;

  int batch_;
  int m_;
  int n_;
  int k_;
  cusolverEigMode_t job_;
  cudaStream_t stream_;
  Element<T>* a_;
  Real<T>* s_;
  Element<T>* u_;
  Element<T>* v_;
  int* info_;
  std::shared_ptr<cusolverDnContext> handle_ = make_handle(cusolverDnCreate, cusolverDnDestroy);
};

}  // namespace

void hand_to_cusolver(Cusolver routine, const Setup& setup, Plan& plan) {
  const svd::Shape shape = setup.shape();
  for (const auto& [name, rows] : {std::pair(left.name, shape.rows), {right.name, shape.columns}}) {
    if (!setup.vectors) break;
    // The batched Jacobi has no economy size.
    plan.outputs[name].shape = {shape.batch,
                                routine == Cusolver::gesvdj_batched ? rows : shape.values(), rows};
  }
  plan.convert_inputs = [shape](const Arrays& inputs) -> Arrays {
    return {{matrices.name, transposed(matrices.in(inputs), shape.rows)}};
  };
  plan.convert_outputs = [shape](Arrays& outputs) {
    for (const Output<>& side : {left, right}) {
      if (side.is_in(outputs)) outputs.at(side.name) = transposed(side.in(outputs), shape.values());
    }
    for (std::int32_t& info : sweeps(outputs)) info = info == 0 ? 0 : svd::not_converged;
  };
  plan.set_up = [routine, shape, dtype = setup.dtype](const Bindings& bindings) {
    return with_scalar(
        dtype, [&]<class T>(T) { return Routines<T>::runner_of(routine, shape, bindings); });
  };
}

}  // namespace reprise::harness::svd_adapter
