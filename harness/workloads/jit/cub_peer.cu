// CUB at its best: the reduction's iterator loads four elements at once.
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>
#define REPRISE_CUB_MAPS 1
#else
#define REPRISE_CUB_MAPS 0
#endif

#include "gpu/jit/examples.cuh"
#include "gpu/support/error.hpp"
#include "harness/workloads/jit/cub_peer.hpp"

namespace reprise::harness::jit_adapter {

bool cub_can_map() {
  return REPRISE_CUB_MAPS != 0;
}

std::unique_ptr<Runner> set_up_cub(jit::Example example, const jit::Data& data, void* result,
                                   const Bindings& bindings) {
  cudaStream_t stream = bindings.stream;
#if REPRISE_CUB_MAPS
  const auto transform = [&](auto function) {
    const cuda::std::tuple arrays(static_cast<const float*>(data.arrays[0]),
                                  static_cast<const float*>(data.arrays[1]));
    return make_runner([=] {
      gpu::check(cub::DeviceTransform::Transform(arrays, static_cast<float*>(result), data.count(),
                                                 function, stream));
    });
  };
  if (example == jit::Example::map) return transform(gpu::Fused{});
  if (example == jit::Example::nn) {
    return transform(
        gpu::Distance{static_cast<float>(data.scalars[0]), static_cast<float>(data.scalars[1])});
  }
#endif
  if (example != jit::Example::reduction) throw std::logic_error("CUB has no such example");
  const gpu::SumOfQuad quad{static_cast<const float4*>(data.arrays[0]),
                            static_cast<const float4*>(data.arrays[1])};
  const auto call = [=](void* scratch, std::size_t& bytes) {
    gpu::check(cub::DeviceReduce::TransformReduce(
        scratch, bytes, thrust::counting_iterator<std::int64_t>(0), static_cast<double*>(result),
        data.count() / 4, cuda::std::plus<>(), quad, 0.0, stream));
  };
  std::size_t bytes = 0;
  call(nullptr, bytes);
  void* scratch = bindings.scratch(static_cast<std::int64_t>(bytes));
  return make_runner([=]() mutable { call(scratch, bytes); });
}

}  // namespace reprise::harness::jit_adapter
