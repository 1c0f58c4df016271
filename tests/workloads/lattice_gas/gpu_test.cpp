#include "tests/support/gpu_test.hpp"

#include <bit>

#include "gpu/lattice_gas/gas.hpp"
#include "gpu/lattice_gas/shortcuts.cuh"
#include "gpu/support/resources.hpp"
#include "tests/workloads/lattice_gas/trial.hpp"

namespace reprise::test {
namespace {

using gpu::DeviceBuffer;
using gpu::GasKernel;
using lattice_gas::Rule;

using GpuGas = GpuTest;
using GpuGasLarge = GpuTest;

void expect_agreement(const GasTrial& trial, std::int64_t steps) {
  GasTrial expected = trial;
  const std::int64_t pushes = expected.advance(3, steps);
  const DeviceBuffer<std::uint8_t> solid(trial.solid);
  for (const GasKernel kernel : {GasKernel::tiles, GasKernel::plain}) {
    const DeviceBuffer<std::uint8_t> state(trial.state);
    const DeviceBuffer<std::uint8_t> scratch(gpu::lattice_gas_scratch_bytes(trial.model));
    const DeviceBuffer<std::int64_t> counted(std::vector<std::int64_t>{0});
    gpu::LatticeGas(trial.model, trial.marks(solid.data()), kernel)
        .advance({state.data(), trial.model.state_extents()}, counted.data(), 3, steps,
                 scratch.data(), nullptr);
    EXPECT_TRUE(state.download() == expected.state && counted.download()[0] == pushes)
        << trial.model.width << " x " << trial.model.height << ", range "
        << trial.model.weights.size() << ", temperature " << trial.model.temperature << ", kernel "
        << static_cast<int>(kernel);
  }
}

TEST(GasShortcuts, AgreeWithTheSearch) {
  using namespace gpu::lattice_gas_kernels;
  const lattice_gas::Model model({2, 2});
  const Shortcuts shortcuts(model.collisions);
  const SplitMix stream(1);
  for (std::uint64_t i = 0; i < 400000; ++i) {
    const std::uint64_t bits = stream.bits(i);
    const auto word = static_cast<std::uint32_t>(bits >> 32);
    const unsigned red = bits & 127;
    const unsigned blue = bits >> 7 & 127 & ~red;
    const int reach = i % 2 == 0 ? 10 : 200;
    const lattice_gas::Vector field{static_cast<int>(bits >> 14 & 511) % (2 * reach) - reach,
                                    static_cast<int>(bits >> 23 & 511) % (2 * reach) - reach};
    const lattice_gas::Candidate expected = reference::collide(model, red, blue, field, word);
    const OneColour::Row& row = shortcuts.one_colour.rows[red | blue];
    if (red == 0 || blue == 0) {
      ASSERT_EQ(row.outputs[lattice::choose(word, OneColour::choices)],
                expected.red | expected.blue);
      continue;
    }
    const std::uint32_t entry = shortcuts.best[best_index(row.family, std::popcount(red), field)];
    const std::uint32_t low = entry % 0x10000;
    ASSERT_EQ(entry >> 16 == 1 ? low : shortcuts.tied[low + lattice::choose(word, entry >> 16)],
              expected.red + 256U * expected.blue);
  }
}

TEST_F(GpuGas, StepsSmallLattices) {
  expect_agreement(GasTrial({124, 32}), 2);
  expect_agreement(GasTrial({7, 6, Rule::classes, {2, 1, 1, -1, 1}, -3, 0.3}, 0.1), 3);
  expect_agreement(GasTrial({8, 2, Rule::classes, {1}, 0, 0, 2.5}), 1);
}

TEST_F(GpuGasLarge, StepsEverySizeAroundATile) {
  for (const int width : {1, 2, 3, 4, 5, 116, 119, 120, 121, 124, 127, 128, 240, 241}) {
    for (const int height : {2, 28, 30, 32, 62}) {
      expect_agreement(GasTrial({width, height}), 4);
      expect_agreement(GasTrial({width, height, Rule::classes, {1, 2, 1}, 4, 0.2}, 0.1), 3);
    }
  }
}

TEST_F(GpuGasLarge, StepsEveryModel) {
  for (const int width : {131, 132}) {
    for (const int range : {1, 2, 3, 4, 7, 8, gpu::max_tiled_gas_range,
                            gpu::max_tiled_gas_range + 1, lattice_gas::max_range}) {
      std::vector<int> weights(range, -2);
      weights.back() = lattice_gas::max_weight;
      for (const double temperature : {0.0, 3000.0})
        expect_agreement(
            GasTrial({width, 34, Rule::classes, weights, -7, 1, temperature, ~0UL}, 0.01), 2);
    }
    expect_agreement(GasTrial({width, 34, Rule::classes, {-3}, 7}, 0.3), 9);
    expect_agreement(GasTrial({width, 34, Rule::classes, {1}, 0, 0, 2}), 9);
    expect_agreement(GasTrial({width, 34, Rule::fhp1, {1}, 0, 0.01}, 0.05), 9);
  }
}

// Only the last rows hold particles, so the reference can do them as a narrow lattice.
TEST_F(GpuGasLarge, StepsOverTwoBillionSites) {
  constexpr int height = 40000;
  constexpr int width = 1 << 16;
  constexpr int narrow = 64;
  GasTrial trial({narrow, height});
  for (std::size_t i = 0; i < trial.state.size(); ++i) {
    if (i % narrow < 8 || i % narrow >= narrow - 8 || i / narrow % height < height - 100)
      trial.state[i] = 0;
  }
  GasTrial expected = trial;
  expected.advance(0, 4);
  const lattice_gas::Model model({width, height});
  const DeviceBuffer<std::uint8_t> state(2 * model.sites());
  const DeviceBuffer<std::uint8_t> scratch(gpu::lattice_gas_scratch_bytes(model));
  const DeviceBuffer<std::int64_t> pushes(1);
  for (const GasKernel kernel : {GasKernel::tiles, GasKernel::plain}) {
    std::vector<std::uint8_t> got(trial.state.size());
    gpu::check(cudaMemset(state.data(), 0, state.size()));
    gpu::check(cudaMemcpy2D(state.data(), width, trial.state.data(), narrow, narrow, 2 * height,
                            cudaMemcpyHostToDevice));
    gpu::LatticeGas(model, {}, kernel)
        .advance({state.data(), model.state_extents()}, pushes.data(), 0, 4, scratch.data(),
                 nullptr);
    gpu::check(cudaMemcpy2D(got.data(), narrow, state.data(), width, narrow, 2 * height,
                            cudaMemcpyDeviceToHost));
    EXPECT_TRUE(got == expected.state);
  }
}

}  // namespace
}  // namespace reprise::test
