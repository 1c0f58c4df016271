#include "tests/support/gpu_test.hpp"

#include <fmt/format.h>

#include "gpu/spin/solver.hpp"
#include "harness/workloads/spin/setup.hpp"
#include "tests/workloads/spin/fields.hpp"

namespace reprise::test {
namespace {

using namespace harness;

TEST(SpinSource, CompilesWithoutAGpu) {
  for (int kind = 0; kind < 4; ++kind) {
    const Request request = request_for<spin_adapter::Params>(
        field(kind, {{"exponential", kind % 3 == 0 ? "lie-trotter" : "auto"}}));
    const auto design = kind == 3 ? gpu::SpinDesign::paper : gpu::SpinDesign::tuned;
    spin::Model model = spin_adapter::Setup(request).model;
    if (kind % 2 == 1) model.edges = {{0.5}, {1}};
    const std::string source = gpu::spin_source(model, design);
    EXPECT_TRUE(gpu::compile_cubin(source, 75).starts_with("\177ELF"));
  }
}

TEST(SpinSource, CompilesWithNoise) {
  const spin_adapter::Setup setup(request_for<spin_adapter::Params>(noisy_field(1, {})));
  const std::string source = gpu::spin_source(setup.model, gpu::SpinDesign::tuned);
  EXPECT_TRUE(gpu::compile_cubin(source, 75).starts_with("\177ELF"));
}

TEST(SpinSource, IsKeptBetweenRuns) {
  const std::string source = "__global__ void nothing() {}";
  gpu::KernelCache::of_this_thread().cubin(source, 75);
  gpu::KernelCache& later = gpu::KernelCache::of_this_thread();
  later.cubin(source, 75);
  EXPECT_EQ(later.last_origin(), gpu::KernelCache::Origin::memory);
}

using GpuSpin = GpuTest;
using GpuSpinLarge = GpuTest;

TEST_F(GpuSpin, AgreesAroundEveryEdge) {
  for (const int kind : {1, 3}) {
    for (const auto& [intervals, steps] :
         {std::pair(1, 1), {1, 67}, {2, 4}, {31, 1}, {127, 3}, {128, 1}, {129, 9}, {16519, 1}}) {
      expect_pass("spin",
                  field(kind, {{"output_step", fmt::to_string(1.0 / intervals)},
                               {"step", fmt::to_string(1.0 / intervals / steps)}}),
                  {"tuned"});
    }
  }
}

TEST_F(GpuSpin, StepsAreSplitAlikeAtEachMembersEdges) {
  for (const char* method : {"cf4", "euler", "heun"}) {
    expect_pass("spin",
                {{"wx", "t > T && t < 1.3*T ? 9 : abs(sin(40*t))"},
                 {"wz", "5"},
                 {"wq", "t"},
                 {"duration", "1"},
                 {"step", "0.01"},
                 {"output_step", "0.25"},
                 {"method", method},
                 {"keep", "all"},
                 {"sweep", "T:0:0.77:4"}},
                {"tuned", "paper"});
  }
}

TEST_F(GpuSpin, SweepsAgree) {
  for (const char* keep : {"final", "states", "all"}) {
    expect_pass("spin",
                {{"duration", "7e-5"},
                 {"step", "1e-7"},
                 {"keep", keep},
                 {"sweep", "dressing:1e3:1e5:3,bias:4e6:5e6:2"}},
                {"tuned", "paper"});
  }
}

TEST_F(GpuSpin, EnsemblesAgreeAroundEveryEdge) {
  expect_ensembles_to_agree("tuned");
}

TEST_F(GpuSpinLarge, EveryMethodAgrees) {
  for (int kind = 0; kind < 4; ++kind) {
    for (int trial = 0; const char* method : {"cf4", "euler", "heun"}) {
      expect_pass("spin",
                  field(kind, {{"method", method},
                               {"step", kind % 2 == 0 ? "0.1" : "1e-3"},
                               {"frame", (kind + trial++) % 3 == 0 ? "lab" : "rotating"}}),
                  {"tuned"});
    }
    expect_pass("spin", field(kind, {{"exponential", "lie-trotter"}}), {"tuned", "paper"});
  }
}

}  // namespace
}  // namespace reprise::test
