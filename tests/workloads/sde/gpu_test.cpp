#include "tests/support/gpu_test.hpp"

#include "gpu/sde/paths.hpp"
#include "harness/workloads/sde/paths.hpp"
#include "tests/workloads/sde/models.hpp"

namespace reprise::test {
namespace {

using namespace harness;

TEST(SdeSource, CompilesWithoutAGpu) {
  std::vector<Settings> all = models;
  all.insert(all.end(), stopped_models.begin(), stopped_models.end());
  for (int i = 0; const Settings& model : all) {
    const Request request =
        request_for<sde_adapter::Params>(with(model, {{"dtype", i++ % 4 > 1 ? "f64" : "f32"}}));
    const std::string source =
        gpu::path_source(sde_adapter::Paths(request).system,
                         i % 2 == 0 ? gpu::PathDesign::paper : gpu::PathDesign::tuned);
    EXPECT_TRUE(gpu::compile_cubin(source, 75).starts_with("\177ELF"));
  }
}

using GpuSde = GpuTest;
using GpuSdeLarge = GpuTest;

TEST_F(GpuSde, PathsAgreeToTheEnd) {
  for (const Settings& model : models) {
    for (const auto& [dtype, limit] : {std::pair("f64", 1e-11), {"f32", 2e-3}}) {
      std::vector<std::string> designs{"tuned"};
      if (model.back().value == "xorshift") designs.emplace_back("paper");
      const auto outputs = expect_pass(
          "sde",
          with(model, {{"dtype", dtype}, {"paths", "131"}, {"steps", "331"}, {"frames", "1"}}),
          designs);
      for (const Arrays& got : outputs) {
        for (const auto& [name, array] : got)
          EXPECT_LT(distance(array, outputs[0].at(name)), limit) << name;
      }
    }
  }
}

TEST_F(GpuSde, StoppedPathsAgree) {
  for (const Settings& model : stopped_models) {
    for (const char* dtype : {"f32", "f64"})
      expect_pass("sde", with(model, {{"dtype", dtype}, {"paths", "1031"}, {"steps", "331"}}),
                  {"tuned"});
  }
}

TEST_F(GpuSde, AgreesAroundEveryEdge) {
  for (const auto& [paths, steps] :
       {std::pair("1", "1"), {"127", "3"}, {"128", "256"}, {"129", "291"}, {"8193", "9"}})
    expect_pass("sde", with(models[0], {{"paths", paths}, {"steps", steps}, {"frames", "1"}}),
                {"tuned"});
}

void expect_oscillators_agree(const char* dtype, std::initializer_list<const char*> counts) {
  for (int i = 0; const char* count : counts) {
    Settings settings{
        {"model", "kuramoto"}, {"paths", count}, {"steps", "9"}, {"frames", "2"}, {"dtype", dtype}};
    if (i % 4 != 3) settings.push_back({"frequency", "4*u - 1"});
    if (i % 2 == 1) settings.push_back({"scan", "coupling:0:4:3"});
    if (i++ % 3 == 2) settings.push_back({"method", "euler"});
    expect_pass("sde", settings, {"tuned"});
  }
}

TEST_F(GpuSde, OscillatorsAgreeInOneBlock) {
  expect_oscillators_agree("f32", {"1", "3", "4", "129", "4095", "4096"});
  expect_oscillators_agree("f64", {"1", "3", "4", "129", "2047", "2048"});
}

TEST_F(GpuSde, OscillatorsAgreeAcrossTheGrid) {
  expect_oscillators_agree("f32", {"4097", "6143", "6144", "6149"});
  expect_oscillators_agree("f64", {"2049", "4095", "4096", "4101"});
}

TEST_F(GpuSdeLarge, ManyOscillatorsAndManyPointsAgree) {
  expect_pass("sde", {{"model", "kuramoto"}, {"paths", "1500007"}, {"steps", "4"}}, {"tuned"});
  expect_pass("sde",
              {{"model", "kuramoto"}, {"paths", "33"}, {"steps", "40"}, {"scan", "noise:0:2:1000"}},
              {"tuned"});
  // More points than the cooperative kernel has blocks.
  expect_pass("sde",
              {{"model", "kuramoto"}, {"paths", "4099"}, {"steps", "4"}, {"scan", "noise:0:2:400"}},
              {"tuned"});
}

// The drive's phase is 3e4 radians at the end, where FP32 would be wrong by 2e-3.
TEST_F(GpuSdeLarge, TheDriveKeepsItsPhase) {
  const auto outputs = expect_pass("sde",
                                   {{"model", "formula"},
                                    {"drift_x", "drive - x"},
                                    {"omega", "1"},
                                    {"steps", "500001"},
                                    {"paths", "1"}},
                                   {"tuned"});
  EXPECT_LT(distance(outputs[0].at("final"), outputs[1].at("final")), 1e-5);
}

}  // namespace
}  // namespace reprise::test
