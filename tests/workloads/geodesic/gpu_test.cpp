#include "tests/support/gpu_test.hpp"

#include <fmt/format.h>

#include <sstream>

#include "gpu/geodesic/tracer.hpp"
#include "gpu/support/resources.hpp"
#include "harness/runner/cases/workloads.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/tracer.hpp"
#include "tests/support/judged.hpp"

namespace reprise::test {
namespace {

using namespace harness;

class GpuGeodesic : public GpuTest {};
class GpuGeodesicLarge : public GpuTest {};

Settings settings_of(const std::string& line) {
  Settings settings;
  std::istringstream words(line);
  for (std::string word; words >> word;) settings.push_back(parse_setting(word));
  return settings;
}

void expect_all_pass(const std::string& line) {
  expect_pass("geodesic", settings_of(line), {"tuned", "paper", "paper-fixed"});
}

TEST_F(GpuGeodesic, SizesAroundATile) {
  for (const auto& [width, height] : {std::pair{1, 1}, {7, 15}, {8, 16}, {9, 17}, {37, 3}})
    expect_all_pass(fmt::format("spin=0.9 width={} height={} yaw=3", width, height));
}

TEST_F(GpuGeodesic, EachKindOfScene) {
  for (const char* scene :
       {"metric=schwarzschild sky=grid", "charge=0.9 orbits=8 sphere_radius=3",
        "spin=-0.998 inclination=90 rings=1", "spin=0.9 projection=parallel distance=1000 span=40",
        "spin=0.5 velocity=-0.4,0.2,0.6 roll=30",
        "spin=0.998 distance=1.5 inclination=85 fov=150 yaw=120 disc=false",
        "spin=0.9 observer=static sky_radius=100 delay=true", "spin=0.9 inclination=0",
        "distance=2.05 yaw=180", "spin=0.9 inclination=20 disc=false", "charge=1",
        "spin=0.6 charge=0.6", "spin=-0.5 charge=0.8 orbits=7,10 sphere_radius=2",
        "spin=0.8 charge=0.6 delay=true",
        "spin=0.7 orbits=6,9,14 sphere_radius=2.5 frames=3 interval=17"})
    expect_all_pass(fmt::format("width=21 height=13 {}", scene));
}

TEST_F(GpuGeodesic, Deflections) {
  for (const char* beam :
       {"impact=5.2", "impact=5", "spin=0.999 impact=2.08", "spin=-0.9999 impact=-2.03",
        "impact=1e6", "spin=0.9 impact=-30 last_impact=30 rays=129",
        "charge=1 impact=4.01 last_impact=50 rays=7",
        "spin=0.6 charge=0.8 impact=-9 last_impact=9 rays=19", "spin=1 impact=2.05"})
    expect_all_pass(beam);
}

TEST_F(GpuGeodesicLarge, TheTwoDesignsAgreeOnEveryPixel) {
  const Workloads workloads;
  const Workload& workload = workloads.find("geodesic");
  const auto named = [&](const char* name) {
    return *std::ranges::find(workload.implementations, name, &Implementation::name);
  };
  for (const char* scene :
       {"spin=0.998 inclination=20", "spin=0.9 orbits=5,8,12", "spin=0.6 charge=0.6"}) {
    const Problem problem = workload.prepare(
        Request(Parameters(workload.parameters,
                           settings_of(fmt::format("width=1921 height=1081 {}", scene))),
                1));
    const Arrays inputs = problem.make_inputs();
    const Units units(problem.division.count);
    const auto outputs_of = [&](const char* name) {
      const Plan plan = problem.plan(named(name));
      const auto rig = make_device_rig(plan, inputs, units);
      rig->runner().run();
      rig->wait();
      return rig->outputs();
    };
    const Arrays generic = outputs_of("paper");
    for (const Check& check :
         problem.judge({named("tuned"), inputs, outputs_of("tuned"), units, {}}, &generic).checks)
      EXPECT_TRUE(check.passed) << scene << ", " << check.name << ": " << check.detail;
  }
}

TEST_F(GpuGeodesicLarge, PastTwoToThe31Rays) {
  const geodesic_adapter::Picture setup(geodesic_adapter::Options(Request(
      Parameters(geodesic_adapter::parameters(),
                 settings_of("spin=0.9 width=32768 height=32768 frames=3 observer=orbiting")),
      1)));
  const std::int64_t pixels = setup.scene.pixels();
  if (describe_device().memory_bytes < 16 * pixels) GTEST_SKIP() << "too little memory";
  // The maps of doubles share one array, and only the others are compared.
  const gpu::DeviceBuffer<double> unread(pixels);
  const gpu::DeviceBuffer<std::int32_t> steps(pixels);
  const gpu::DeviceBuffer<std::uint8_t> fates(pixels);
  const gpu::DeviceBuffer<geodesic::Camera> cameras{std::span(setup.cameras)};
  const geodesic::Integrator integrator{geodesic::Method::separated, 1e-9};
  gpu::check(cudaMemset(fates.data(), poison_byte, pixels));
  gpu::trace_rays(
      setup.metric, setup.scene, {cameras.data()}, integrator,
      {fates.data(), steps.data(), unread.data(), unread.data(), unread.data(), unread.data()},
      nullptr);
  const std::vector<std::uint8_t> got = fates.download();
  for (std::int64_t pixel = pixels - 1; pixel > 0; pixel -= 1'000'003)
    ASSERT_EQ(got[pixel],
              trace(setup.metric, setup.scene, {setup.cameras.data()}, integrator, pixel).fate)
        << pixel;
}

}  // namespace
}  // namespace reprise::test
