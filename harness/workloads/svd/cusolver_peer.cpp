// cuSOLVER at its default tolerance, which is the machine's accuracy. Changing the layout to and
// from its column-major one is not timed. Its Jacobi routines overwrite A, so a copy of A is.
#include <cusolverDn.h>
#include <fmt/format.h>

#include <tuple>

#include "gpu/support/error.hpp"
#include "harness/workloads/svd/binding.hpp"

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

// Swaps the last two axes, keeping the first `kept` of the old rows.
Array transposed(const Array& array, std::int64_t kept) {
  const Shape& shape = array.spec().shape;
  Array result({array.spec().dtype, {shape[0], shape[2], kept}});
  with_scalar(array.spec().dtype, [&]<class T>(T) {
    const T* from = array.values<T>().data();
    T* to = result.values<T>().data();
    for (std::int64_t matrix = 0; matrix < shape[0]; ++matrix, from += shape[1] * shape[2]) {
      for (std::int64_t j = 0; j < shape[2]; ++j) {
        for (std::int64_t i = 0; i < kept; ++i) *to++ = from[i * shape[2] + j];
      }
    }
  });
  return result;
}

template <class T>
class CusolverRunner : public Runner {
 public:
  CusolverRunner(Variant variant, const svd::Shape& shape, const Bindings& bindings)
      : variant_(variant),
        batch_(static_cast<int>(shape.batch)),
        m_(shape.rows),
        n_(shape.columns),
        k_(shape.values()),
        job_(bindings.outputs.contains("u") ? CUSOLVER_EIG_MODE_VECTOR
                                            : CUSOLVER_EIG_MODE_NOVECTOR),
        stream_(bindings.stream),
        input_(bindings.inputs.at("a")),
        a_(static_cast<Element<T>*>(
            variant == Variant::gesvda ? input_.data : bindings.scratch(input_.spec.bytes()))),
        s_(bindings.outputs.at("s").values<Real<T>>().data()),
        u_(vectors(bindings, "u", m_)),
        v_(vectors(bindings, "v", n_)),
        info_(bindings.outputs.at("sweeps").values<std::int32_t>().data()) {
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle));
    handle_.reset(handle);
    gesvdjInfo_t settings = nullptr;
    check(cusolverDnCreateGesvdjInfo(&settings));
    settings_.reset(settings);
    check(cusolverDnSetStream(handle, stream_));

    if (variant == Variant::gesvdj_batched) {
      check(ROUTINE(gesvdjBatched_bufferSize)(handle, job_, m_, n_, a_, m_, s_, u_, m_, v_, n_,
                                              &work_size_, settings, batch_));
    } else if (variant == Variant::gesvdj) {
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
    if (variant_ == Variant::gesvda) {
      return check(ROUTINE(gesvdaStridedBatched)(
          handle, job_, k_, m_, n_, a_, m_, elements(m_, n_), s_, k_, u_, m_, elements(m_, k_), v_,
          n_, elements(n_, k_), work_, work_size_, info_, nullptr, batch_));
    }
    gpu::check(
        cudaMemcpyAsync(a_, input_.data, input_.spec.bytes(), cudaMemcpyDeviceToDevice, stream_));
    if (variant_ == Variant::gesvdj_batched) {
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
  Element<T>* vectors(const Bindings& bindings, const char* name, int rows) const {
    const int columns = variant_ == Variant::gesvdj_batched ? rows : k_;
    return static_cast<Element<T>*>(
        bindings.outputs.contains(name)
            ? bindings.outputs.at(name).data
            : bindings.scratch(elements(rows, columns) * elements(batch_, sizeof(T))));
  }

  Variant variant_;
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

void hand_to_cusolver(Plan& plan, Variant variant, const svd::Shape& shape) {
  plan.synchronises = true;
  for (const auto& [name, rows] : {std::pair("u", shape.rows), {"v", shape.columns}}) {
    if (!plan.outputs.contains(name)) continue;
    // The batched Jacobi has no economy size.
    plan.outputs[name].shape = {shape.batch,
                                variant == Variant::gesvdj_batched ? rows : shape.values(), rows};
  }
  plan.convert_inputs = [shape](const Arrays& inputs) -> Arrays {
    return {{"a", transposed(inputs.at("a"), shape.rows)}};
  };
  plan.convert_outputs = [shape](Arrays& outputs) {
    for (const char* name : {"u", "v"}) {
      if (outputs.contains(name)) outputs.at(name) = transposed(outputs.at(name), shape.values());
    }
    for (std::int32_t& info : outputs.at("sweeps").values<std::int32_t>())
      info = info == 0 ? 0 : svd::not_converged;
  };
  plan.set_up = [variant, shape](const Bindings& bindings) {
    return with_scalar(bindings.inputs.at("a").spec.dtype,
                       [&]<class T>(T) -> std::unique_ptr<Runner> {
                         return std::make_unique<CusolverRunner<T>>(variant, shape, bindings);
                       });
  };
}

}  // namespace reprise::harness::svd_adapter
