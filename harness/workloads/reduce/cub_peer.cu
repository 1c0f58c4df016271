// CUB at its best: 16-bit input goes through TransformReduce, which is faster than Reduce with a
// mixed-type operator, into an FP32 accumulator.
#include <cub/device/device_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "gpu/support/error.hpp"
#include "harness/workloads/reduce/variant.hpp"

namespace reprise::harness::reduce_adapter {
namespace {

struct Widen {
  template <class T>
  __device__ float operator()(T value) const {
    return static_cast<float>(value);
  }
};

template <class Value, class Sum>
std::unique_ptr<Runner> set_up(const Bindings& bindings) {
  const auto* values = static_cast<const Value*>(bindings.inputs.at("values").data);
  const std::int64_t count = bindings.inputs.at("values").spec.count();
  Sum* result = bindings.outputs.at("sum").values<Sum>().data();
  cudaStream_t stream = bindings.stream;
  const auto call = [=](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<Value, Sum>) {
      gpu::check(cub::DeviceReduce::Sum(scratch, bytes, values, result, count, stream));
    } else {
      gpu::check(cub::DeviceReduce::TransformReduce(scratch, bytes, values, result, count,
                                                    cuda::std::plus<>(), Widen(), 0.0F, stream));
    }
  };
  std::size_t bytes = 0;
  call(nullptr, bytes);
  void* scratch = bindings.scratch(static_cast<std::int64_t>(bytes));
  return make_runner([=]() mutable { call(scratch, bytes); });
}

}  // namespace

std::unique_ptr<Runner> set_up_cub(const Bindings& bindings) {
  switch (bindings.inputs.at("values").spec.dtype) {
    case DType::f16: return set_up<__half, float>(bindings);
    case DType::bf16: return set_up<__nv_bfloat16, float>(bindings);
    case DType::f32: return set_up<float, float>(bindings);
    default: return set_up<double, double>(bindings);
  }
}

}  // namespace reprise::harness::reduce_adapter
