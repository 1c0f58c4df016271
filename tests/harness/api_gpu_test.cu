#include <gmock/gmock.h>

#include "gpu/support/resources.hpp"
#include "harness/core/core.hpp"

namespace reprise {
namespace {

using testing::HasSubstr;

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

TEST(GpuTimeLarge, FindsOutThatACallWaitsForTheGpu) {
  const gpu::Stream stream = gpu::make_stream();
  const auto queue = [&] { spin<<<1, 1, 0, stream.get()>>>(1000); };
  EXPECT_THAT(time_gpu(stream.get(), queue).record.seconds.value().method, HasSubstr("spin gate"));
  const Measurement waiting = time_gpu(stream.get(), [&] {
    queue();
    gpu::check(cudaStreamSynchronize(stream.get()));
  });
  EXPECT_EQ(waiting.record.seconds.value().method, "events, cold L2");
}

TEST(GpuTimeLarge, GivesNoTimeForWorkThatEscapesTheClockOrIsNeverLaunched) {
  const gpu::Stream stream = gpu::make_stream();
  cudaStream_t independent = nullptr;
  gpu::check(cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking));
  const gpu::Stream other(independent);
  const Measurement escaped =
      time_gpu(stream.get(), [&] { spin<<<1, 1, 0, other.get()>>>(4000000); });
  EXPECT_TRUE(std::isnan(escaped.seconds));
  EXPECT_THAT(escaped.fault.value(), HasSubstr("another stream"));
  EXPECT_THROW(time_gpu(stream.get(), [&] { spin<<<1, 4096, 0, stream.get()>>>(0); }),
               gpu::CudaError);
}

}  // namespace
}  // namespace reprise
