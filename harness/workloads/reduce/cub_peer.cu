// CUB at its best: 16-bit input goes through TransformReduce, which is faster than Reduce with a
// mixed-type operator, into an FP32 accumulator.
#include <cub/device/device_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "gpu/support/error.hpp"
#include "harness/workloads/reduce/setup.hpp"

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
  const auto* all = static_cast<const Value*>(values.in(bindings).data);
  const std::int64_t count = values.in(bindings).spec.count();
  Sum* result = total.as<Sum>(bindings).data();
  cudaStream_t stream = bindings.stream;
  const auto call = [=](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<Value, Sum>) {
      gpu::check(cub::DeviceReduce::Sum(scratch, bytes, all, result, count, stream));
    } else {
      gpu::check(cub::DeviceReduce::TransformReduce(scratch, bytes, all, result, count,
                                                    cuda::std::plus<>(), Widen(), 0.0F, stream));
    }
  };
  std::size_t bytes = 0;
  call(nullptr, bytes);
  void* scratch = bindings.scratch(static_cast<std::int64_t>(bytes));
  return make_runner([=]() mutable { call(scratch, bytes); });
}

}  // namespace

std::unique_ptr<Runner> set_up_cub(const Setup& /*setup*/, const Bindings& bindings) {
  switch (values.in(bindings).spec.dtype) {
    case DType::f16: return set_up<__half, float>(bindings);
    case DType::bf16: return set_up<__nv_bfloat16, float>(bindings);
    case DType::f32: return set_up<float, float>(bindings);
    default: return set_up<double, double>(bindings);
  }
}

}  // namespace reprise::harness::reduce_adapter
