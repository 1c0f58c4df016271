// The harness's arrays as an svd::Batch, and the implementations that take one.
#pragma once

#include <complex>
#include <memory>

#include "harness/core/workload/workload.hpp"
#include "reference/svd/batch.hpp"

namespace reprise::harness::svd_adapter {

// In the order of the workload's implementations.
enum class Variant {
  reference,
  lapack,
  tuned,
  pairs,
  blocked,
  fused,
  gesvdj_batched,
  gesvdj,
  gesvda
};

// Calls action(T{}) with the element type of the matrices.
template <class Action>
decltype(auto) with_scalar(DType dtype, const Action& action) {
  return with_type<float, double, std::complex<float>, std::complex<double>>(dtype, action);
}

inline svd::Shape shape_of(const ArraySpec& a) {
  return {a.shape[0], static_cast<int>(a.shape[1]), static_cast<int>(a.shape[2])};
}

template <class T>
svd::Batch<T> batch_of(const Views& inputs, const Views& outputs) {
  const svd::Shape shape = shape_of(inputs.at("a").spec);
  const auto vectors = [&](const char* name, int rows) {
    T* data = outputs.contains(name) ? outputs.at(name).values<T>().data() : nullptr;
    return svd::row_major(data, rows, shape.values());
  };
  return {.shape = shape,
          .a = svd::row_major(inputs.at("a").values<const T>().data(), shape.rows, shape.columns),
          .sizes =
              inputs.contains("sizes") ? inputs.at("sizes").values<std::int32_t>().data() : nullptr,
          .s = outputs.at("s").values<Real<T>>().data(),
          .u = vectors("u", shape.rows),
          .v = vectors("v", shape.columns),
          .sweeps = outputs.at("sweeps").values<std::int32_t>().data()};
}

Verdict judge_decomposition(const Evidence& evidence);
Verdict judge_ported_decomposition(const Evidence& evidence, std::optional<DType> precision);

// These two are defined only in a build with CUDA.
std::unique_ptr<Runner> set_up_on_gpu(Variant variant, const svd::Options& options,
                                      const Bindings& bindings);
// Changes a plan for our layout into one for cuSOLVER's.
void hand_to_cusolver(Plan& plan, Variant variant, const svd::Shape& shape);

}  // namespace reprise::harness::svd_adapter
