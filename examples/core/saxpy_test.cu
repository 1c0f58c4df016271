// A GoogleTest that times a kernel, checks it, and writes a report for `reprise compare`.
#include <gtest/gtest.h>

#include <numeric>

#include "gpu/support/resources.hpp"
#include "harness/core/core.hpp"

__global__ void saxpy(const float* x, const float* y, float* z, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = 2 * x[i] + y[i];
}

TEST(Saxpy, IsRightAndTimed) {
  constexpr int n = 1 << 24;
  std::vector<float> ramp(n);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  const reprise::gpu::DeviceBuffer<float> x(ramp), y(ramp), z(n);
  const reprise::gpu::Stream stream = reprise::gpu::make_stream();
  std::vector<float> expected(n);

  const auto serial = reprise::time_cpu([&] {
    for (int i = 0; i < n; ++i) expected[i] = 2 * ramp[i] + ramp[i];
  });
  const auto mine = reprise::time_gpu(stream.get(), [&] {
    saxpy<<<n / 256, 256, 0, stream.get()>>>(x.data(), y.data(), z.data(), n);
  });
  const auto outcome = reprise::agree(z.download(), expected);
  reprise::Results results("saxpy");
  results.add_reference("16M", serial);
  results.add("16M", "mine", mine, {outcome});
  EXPECT_EQ(results.write("saxpy.json"), 0) << outcome << "\n" << mine;
}
