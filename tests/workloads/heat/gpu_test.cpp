#include "tests/support/gpu_test.hpp"

#include <cstring>

#include "gpu/heat/run.hpp"
#include "tests/workloads/heat/trial.hpp"

namespace reprise::test {
namespace {

using gpu::DeviceBuffer;
using gpu::HeatKernel;
using heat::Box;
using enum heat::Edge;

using GpuHeat = GpuTest;
using GpuHeatLarge = GpuTest;

struct OnDevice {
  explicit OnDevice(const HeatTrial& trial) : positions(trial.positions), carried(trial.carried) {}
  gpu::Walkers walkers() const { return {positions.data(), carried.data(), positions.size()}; }

  DeviceBuffer<heat::Position> positions;
  DeviceBuffer<std::int64_t> carried;
};

// In two calls, which meet inside a draw.
void expect_agreement(const HeatTrial& trial, std::int64_t first, std::int64_t count) {
  HeatTrial expected = trial;
  expected.walk(first, count);
  const DeviceBuffer<std::uint8_t> labels(trial.labels);
  const Box& box = trial.conduction.box;
  for (const HeatKernel kernel :
       {HeatKernel::naive, HeatKernel::memory, HeatKernel::branching, HeatKernel::tuned}) {
    const OnDevice device(trial);
    gpu::HeatWalk walk(trial.rules(), kernel);
    walk.set_labels(labels.data(), nullptr);
    walk.advance(device.walkers(), first, count / 3 | 1, nullptr);
    walk.advance(device.walkers(), first + (count / 3 | 1), count - (count / 3 | 1), nullptr);
    EXPECT_TRUE(device.positions.download() == expected.positions &&
                device.carried.download() == expected.carried)
        << box.sides[0] << " x " << box.sides[1] << " x " << box.sides[2] << ", "
        << trial.conduction.materials.size() << " labels, kernel " << static_cast<int>(kernel);
  }
}

TEST_F(GpuHeat, WalksSmallBoxes) {
  expect_agreement({{3, {5, 3, 9}, {walls, mirror, periodic}}, 3, 257}, 2, 70);
  expect_agreement({{2, {7, 1, 1}, {mirror, periodic}}, 40, 31}, 0, 70);
}

TEST_F(GpuHeat, TakesACensus) {
  const Box box{3, {11, 6, 5}, {periodic, walls, mirror}};
  HeatTrial trial(box, 3, 100);
  trial.walk(0, 200);
  const heat::Cells cells(box, 2);
  const heat::Levels levels{8, trial.scale.carried(0.2), trial.scale.carried(-0.8)};
  reference::Census expected(box, cells);
  for (int i = 0; i < 100; ++i) expected.add(trial.positions[i], trial.carried[i]);
  std::vector<float> temperatures(cells.count());
  std::vector<std::uint32_t> counts(cells.count());
  std::vector<std::uint8_t> labels(box.voxels());
  expected.write(trial.scale, temperatures, counts);
  expected.label(levels, trial.labels, labels);
  ASSERT_GT(std::ranges::count(counts, 0), 0);

  const OnDevice device(trial);
  const DeviceBuffer<std::uint8_t> phases(trial.labels);
  const DeviceBuffer<float> got_temperatures(cells.count());
  const DeviceBuffer<std::uint32_t> got_counts(cells.count());
  const DeviceBuffer<std::uint8_t> got_labels(box.voxels());
  gpu::HeatCensus census(box, cells);
  census.take(device.walkers(), nullptr);
  census.write(trial.scale, got_temperatures.data(), got_counts.data(), nullptr);
  census.label(levels, phases.data(), got_labels.data(), nullptr);
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span<const float>(got_temperatures.download())),
                                 std::as_bytes(std::span(temperatures))));
  EXPECT_EQ(got_counts.download(), counts);
  EXPECT_EQ(got_labels.download(), labels);
}

TEST_F(GpuHeat, GivesTheReferencesConductivityAndTransient) {
  const heat::Body heated = heated_body();
  const std::vector<std::uint8_t> phases = laminate_in(heated.box);
  const DeviceBuffer<std::uint8_t> buffer(phases);
  const std::span on_device(buffer.data(), phases.size());

  const heat::Body laminate{{3, heated.box.sides}, {{{{0, 1}}}, {{{0, 3}}}}};
  EXPECT_EQ(gpu::heat_conductivity(on_device, laminate, {300, 80}).k[0][0].value,
            reference::heat_conductivity(phases, laminate, {300, 80}).k[0][0].value);
  const heat::Transient got = gpu::heat_transient(on_device, heated, {1000, 80});
  const heat::Transient expected = reference::heat_transient(phases, heated, {1000, 80});
  EXPECT_EQ(got.counts, expected.counts);
  EXPECT_EQ(got.mean_temperature.value, expected.mean_temperature.value);
}

TEST_F(GpuHeatLarge, WalksEverySizeEdgeAndPacking) {
  for (const int side : {1, 2, 7, 8, 9, 31, 33, 63, 64, 65, 193}) {
    for (const heat::Edge edge : {periodic, mirror, walls}) {
      expect_agreement({{3, {side, 5, 3}, {edge, edge, edge}}, 2, 300}, 0, 300);
      expect_agreement({{3, {3, side, 66 - side % 60}, {periodic, edge, mirror}}, 3, 300}, 5, 300);
      expect_agreement({{2, {side + 2, side, 1}, {edge, edge}}, 2, 300}, 31, 300);
    }
  }
  for (const int labels : {1, 2, 3, 4, 5, 15, 16, 17, 255}) {
    for (const heat::Edge edge : {periodic, walls})
      expect_agreement({{3, {13, 17, 11}, {edge, edge, edge}}, labels, 1000}, heat::max_steps - 203,
                       203);
  }
}

TEST_F(GpuHeatLarge, WalksOverTwoBillionVoxels) {
  HeatTrial trial({3, {1301, 1301, 13}, {mirror, mirror, mirror}}, 2, 2000);
  const std::vector<std::uint8_t> layers = trial.labels;
  trial.labels.reserve(100 * layers.size());
  for (int copy = 1; copy < 100; ++copy)
    trial.labels.insert(trial.labels.end(), layers.begin(), layers.end());
  trial.conduction.box.sides[2] *= 100;
  for (int i = 0; heat::Position & position : trial.positions)
    position[2] += 1287 + 13 * (i++ % 101);
  expect_agreement(trial, 0, 500);
}

TEST_F(GpuHeat, RefusesLayersThatAnIndexCannotHold) {
  EXPECT_TRUE(gpu::HeatWalk::fits_tuned({3, {8128, 4032, 9}}));
  EXPECT_FALSE(gpu::HeatWalk::fits_tuned({3, {8128, 4033, 9}}));
}

TEST_F(GpuHeatLarge, WalksTheLargestLayer) {
  expect_agreement({{3, {8128, 4032, 2}}, 2, 2000}, 0, 500);
}

}  // namespace
}  // namespace reprise::test
