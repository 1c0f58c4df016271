// cuSOLVER at its default tolerance, which is the machine's accuracy. Changing the layout to and
// from its column-major one is not timed. Its Jacobi routines overwrite A, so a copy of A is.
#include <cusolverDn.h>
#include <fmt/format.h>

#include <tuple>

#include "gpu/support/error.hpp"
#include "harness/workloads/svd/setup.hpp"

namespace reprise::harness::svd_adapter {
namespace {

void check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuSOLVER returned status {}", static_cast<int>(status)));
}

template <class T>
constexpr std::size_t type_index = (is_complex_v<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0);
template <class T>
using Element =
    std::tuple_element_t<type_index<T>, std::tuple<float, double, cuComplex, cuDoubleComplex>>;

#define ROUTINE(name)      \
  std::get<type_index<T>>( \
      std::tuple(&cusolverDnS##name, &cusolverDnD##name, &cusolverDnC##name, &cusolverDnZ##name))

template <class T>
class CusolverRunner : public Runner {
 public:
  CusolverRunner(Cusolver routine, const svd::Shape& shape, const Bindings& bindings)
      : routine_(routine),
        batch_(static_cast<int>(shape.batch)),
        m_(shape.rows),
        n_(shape.columns),
        k_(shape.values()),
        job_(left.is_in(bindings) ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR),
        stream_(bindings.stream),
        input_(matrices.in(bindings)),
        a_(static_cast<Element<T>*>(
            routine == Cusolver::gesvda ? input_.data : bindings.scratch(input_.spec.bytes()))),
        s_(values.as<Real<T>>(bindings).data()),
        u_(vectors(bindings, left, m_)),
        v_(vectors(bindings, right, n_)),
        info_(sweeps(bindings).data()) {
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle));
    handle_.reset(handle);
    gesvdjInfo_t settings = nullptr;
    check(cusolverDnCreateGesvdjInfo(&settings));
    settings_.reset(settings);
    check(cusolverDnSetStream(handle, stream_));

    if (routine == Cusolver::gesvdj_batched) {
      check(ROUTINE(gesvdjBatched_bufferSize)(handle, job_, m_, n_, a_, m_, s_, u_, m_, v_, n_,
                                              &work_size_, settings, batch_));
    } else if (routine == Cusolver::gesvdj) {
      check(ROUTINE(gesvdj_bufferSize)(handle, job_, 1, m_, n_, a_, m_, s_, u_, m_, v_, n_,
                                       &work_size_, settings));
    } else {
      check(ROUTINE(gesvdaStridedBatched_bufferSize)(
          handle, job_, k_, m_, n_, a_, m_, elements(m_, n_), s_, k_, u_, m_, elements(m_, k_), v_,
          n_, elements(n_, k_), &work_size_, batch_));
    }
    work_ = static_cast<Element<T>*>(bindings.scratch(elements(work_size_, sizeof(T))));
  }

  void run() override {
    cusolverDnHandle_t handle = handle_.get();
    if (routine_ == Cusolver::gesvda) {
      return check(ROUTINE(gesvdaStridedBatched)(
          handle, job_, k_, m_, n_, a_, m_, elements(m_, n_), s_, k_, u_, m_, elements(m_, k_), v_,
          n_, elements(n_, k_), work_, work_size_, info_, nullptr, batch_));
    }
    gpu::check(
        cudaMemcpyAsync(a_, input_.data, input_.spec.bytes(), cudaMemcpyDeviceToDevice, stream_));
    if (routine_ == Cusolver::gesvdj_batched) {
      return check(ROUTINE(gesvdjBatched)(handle, job_, m_, n_, a_, m_, s_, u_, m_, v_, n_, work_,
                                          work_size_, info_, settings_.get(), batch_));
    }
    for (std::int64_t i = 0; i < batch_; ++i) {
      check(ROUTINE(gesvdj)(handle, job_, 1, m_, n_, a_ + i * elements(m_, n_), m_, s_ + i * k_,
                            u_ + i * elements(m_, k_), m_, v_ + i * elements(n_, k_), n_, work_,
                            work_size_, info_ + i, settings_.get()));
    }
  }

 private:
  static std::int64_t elements(std::int64_t rows, std::int64_t columns) { return rows * columns; }

  // cuSOLVER wants memory for the vectors even when it is not to compute them.
  Element<T>* vectors(const Bindings& bindings, const Output<>& side, int rows) const {
    const int columns = routine_ == Cusolver::gesvdj_batched ? rows : k_;
    return static_cast<Element<T>*>(
        side.is_in(bindings)
            ? side.in(bindings).data
            : bindings.scratch(elements(rows, columns) * elements(batch_, sizeof(T))));
  }

  Cusolver routine_;
  int batch_;
  int m_;
  int n_;
  int k_;
  cusolverEigMode_t job_;
  cudaStream_t stream_;
  ArrayView input_;
  Element<T>* a_;
  Real<T>* s_;
  Element<T>* u_;
  Element<T>* v_;
  int* info_;
  Element<T>* work_ = nullptr;
  int work_size_ = 0;
  std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> handle_{nullptr,
                                                                           cusolverDnDestroy};
  std::unique_ptr<gesvdjInfo, decltype(&cusolverDnDestroyGesvdjInfo)> settings_{
      nullptr, cusolverDnDestroyGesvdjInfo};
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
    return with_scalar(dtype, [&]<class T>(T) -> std::unique_ptr<Runner> {
      return std::make_unique<CusolverRunner<T>>(routine, shape, bindings);
    });
  };
}

}  // namespace reprise::harness::svd_adapter
