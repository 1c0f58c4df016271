#include <gmock/gmock.h>

#include <cmath>

#include "tests/workloads/kernel_cost/kernels.hpp"

namespace reprise::kernel_cost {
namespace {

// NOLINTBEGIN: CUDA's names, and code that is odd on purpose
namespace on_host {
struct {
  unsigned x = 0;
} threadIdx;
#define __device__
#define __global__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Wunused-value"
#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#include "tests/workloads/kernel_cost/features.inc"
#pragma GCC diagnostic pop
}  // namespace on_host
// NOLINTEND

using KernelCostLowering = WithFrontEnd;

TEST_F(KernelCostLowering, TheSubsetComputesWhatTheHostsCompilerDoes) {
  constexpr std::int64_t elements = 1024;
  const Launch launch{
      .block = {40}, .arguments = {0, elements * sizeof(int)}, .elements = elements};
  const harness::LoweredSource source = harness::lower_source({features_file()});
  EXPECT_THAT(source.errors, testing::IsEmpty());
  for (const auto& [name, native] : {std::pair("integers", &on_host::integers),
                                     {"floats", on_host::floats},
                                     {"control", on_host::control},
                                     {"objects", on_host::objects}}) {
    std::vector<std::byte> memory = small_ints(2 * elements);
    std::vector<int> expected(2 * elements);
    std::memcpy(expected.data(), memory.data(), memory.size());
    for (unsigned& t = on_host::threadIdx.x = 0; t < launch.block.x; ++t)
      native(expected.data(), expected.data() + elements);
    const harness::LoweredKernel lowered = harness::kernels_named(source, name).front();
    ASSERT_EQ(lowered.refusal, "");
    simulate(lowered.kernel, launch, 0, memory);
    std::vector<int> got(expected.size());
    std::memcpy(got.data(), memory.data(), memory.size());
    const auto wrong = std::ranges::mismatch(got, expected).in1;
    EXPECT_TRUE(wrong == got.end()) << name << " differs at " << wrong - got.begin() - elements;
  }
}

}  // namespace
}  // namespace reprise::kernel_cost
