#include "tests/support/gpu_test.hpp"

#include <numeric>

#include "gpu/muca/walkers.hpp"
#include "gpu/support/resources.hpp"
#include "reference/muca/serial.hpp"

namespace reprise::test {
namespace {

using gpu::DeviceBuffer;
using gpu::MucaDesign;
using muca::Settings;

using GpuMuca = GpuTest;
using GpuMucaLarge = GpuTest;

struct OnDevice {
  OnDevice(const Settings& settings, MucaDesign design)
      : spins(settings.walkers * settings.lattice().words()),
        scratch(gpu::walkers_scratch_bytes(settings, design)),
        walkers(gpu::make_walkers(settings, spins.data(), design, scratch.data(), nullptr)) {}

  DeviceBuffer<std::uint32_t> spins;
  DeviceBuffer<char> scratch;
  std::unique_ptr<muca::Walkers> walkers;
};

// Thresholds that differ for every level and kind of flip, so that no wrong index goes unseen.
muca::Walk rough_walk(const Settings& settings, std::int64_t thermalising, std::int64_t measured,
                      int groups) {
  muca::Walk walk{{settings.seed, 3, 7}, thermalising, measured, {}, groups};
  for (std::uint32_t i = 0; i < settings.lattice().levels() * muca::flip_kinds; ++i) {
    walk.thresholds.push_back(Philox(0, 0)({i})[0]);
  }
  return walk;
}

void expect_same_walk(const Settings& settings, std::int64_t thermalising, std::int64_t measured,
                      int groups) {
  const muca::Walk walk = rough_walk(settings, thermalising, measured, groups);
  std::vector<std::uint32_t> spins(settings.walkers * settings.lattice().words());
  const auto serial = reference::make_walkers(settings, spins.data());
  serial->randomise(walk.stream);
  const auto expected = serial->take(walk);
  for (const MucaDesign design : {MucaDesign::tuned, MucaDesign::paper}) {
    SCOPED_TRACE(testing::Message() << "size " << settings.size << ", walkers " << settings.walkers
                                    << ", design " << static_cast<int>(design));
    const OnDevice device(settings, design);
    device.walkers->randomise(walk.stream);
    EXPECT_TRUE(device.walkers->take(walk) == expected);
    EXPECT_TRUE(device.spins.download() == spins);
  }
}

TEST_F(GpuMuca, BothDesignsMatchTheReference) {
  expect_same_walk({.size = 4, .walkers = 1}, 5, 3, 1);
  expect_same_walk({.size = 32, .walkers = 37, .seed = ~0ULL}, 1027, 6, 3);
  expect_same_walk({.size = 34, .walkers = 5}, 0, 1025, 2);
}

TEST_F(GpuMucaLarge, MatchesAroundTheEdgesOfWordsAndBlocks) {
  for (const int size : {6, 30, 32, 34, 62, 64, 66}) {
    for (const int walkers : {31, 33, 257, 1031})
      expect_same_walk({.size = size, .walkers = walkers}, 2049, 1022, 7);
  }
}

TEST_F(GpuMucaLarge, FullBlocksMatchTheReference) {
  for (const int groups : {1, 32})
    expect_same_walk({.size = 32, .walkers = 135001}, 301, 50, groups);
}

TEST_F(GpuMucaLarge, AWholeRunMatchesTheReference) {
  const Settings settings{.size = 6, .walkers = 100, .production = 5000};
  std::vector<std::uint32_t> spins(settings.walkers * settings.lattice().words());
  const muca::Result expected =
      muca::run_sampling(settings, *reference::make_walkers(settings, spins.data()));
  const muca::Result got =
      muca::run_sampling(settings, *OnDevice(settings, MucaDesign::tuned).walkers);
  EXPECT_TRUE(got.converged);
  EXPECT_EQ(got.ln_weights, expected.ln_weights);
  EXPECT_EQ(got.blocks, expected.blocks);
}

// With next to no flip accepted, each walker's counts all go to one level.
TEST_F(GpuMucaLarge, CountsPastTwoToTheThirtySecond) {
  const Settings settings{.size = 4, .walkers = 135168};
  muca::Walk walk = rough_walk(settings, 0, 14'000'000, 1);
  std::ranges::fill(walk.thresholds, 0);
  const OnDevice device(settings, MucaDesign::tuned);
  device.walkers->randomise(walk.stream);
  const auto counts = device.walkers->take(walk);
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), std::int64_t{0}),
            settings.walkers * walk.measured);
}

}  // namespace
}  // namespace reprise::test
