#include "tests/support/gpu_test.hpp"

#include <cmath>

#include "gpu/anneal/population.hpp"
#include "gpu/support/resources.hpp"
#include "reference/anneal/plain.hpp"
#include "tests/workloads/anneal/trial.hpp"

namespace reprise::test {
namespace {

using anneal::Coding;
using anneal::Settings;
using gpu::AnnealDesign;
using gpu::DeviceBuffer;

using GpuAnneal = GpuTest;
using GpuAnnealLarge = GpuTest;

AnnealTrial on_device(const Settings& settings, AnnealDesign design) {
  AnnealTrial trial(settings);
  const DeviceBuffer<std::int32_t> levels(trial.levels);
  const DeviceBuffer<std::int32_t> parents(trial.parents);
  const DeviceBuffer<std::uint32_t> spins(trial.spins);
  const DeviceBuffer<char> scratch(gpu::population_scratch_bytes(settings));
  trial.tables = anneal::run_annealing(
      settings, *gpu::make_population(settings, {levels.data(), parents.data(), spins.data()},
                                      design, scratch.data(), nullptr));
  trial.levels = levels.download();
  trial.parents = parents.download();
  trial.spins = spins.download();
  return trial;
}

void expect_every_design_matches(Settings settings) {
  for (const auto& [coding, design] : {std::pair{Coding::multi_spin, AnnealDesign::tuned},
                                       {Coding::single_spin, AnnealDesign::tuned},
                                       {Coding::single_spin, AnnealDesign::paper}}) {
    SCOPED_TRACE(testing::Message()
                 << "size " << settings.size << ", replicas " << settings.replicas << ", coding "
                 << static_cast<int>(coding) << ", design " << static_cast<int>(design));
    settings.coding = coding;
    const AnnealTrial expected = AnnealTrial::serial(settings);
    const AnnealTrial got = on_device(settings, design);
    EXPECT_TRUE(got.levels == expected.levels);
    EXPECT_TRUE(got.parents == expected.parents);
    EXPECT_TRUE(got.spins == expected.spins);
    EXPECT_EQ(got.tables.back().back().m4, expected.tables.back().back().m4);
    EXPECT_EQ(got.tables.back().back().beta_f, expected.tables.back().back().beta_f);
  }
}

// The last replica's ancestors, from the end back to the start, then forwards spin by spin.
void expect_last_lineage_matches(const Settings& settings, AnnealDesign design) {
  const AnnealTrial got = on_device(settings, design);
  const anneal::Table& table = got.tables[0];
  std::vector<std::uint32_t> slots(table.size(),
                                   static_cast<std::uint32_t>(table.back().replicas) - 1);
  for (std::size_t step = table.size() - 1; step > 0; --step) {
    slots[step - 1] = got.parents[step * settings.capacity() + slots[step]];
  }
  reference::plain::Replica lineage(settings, 0, slots[0]);
  for (std::int64_t step = 1; step < std::ssize(table); ++step) {
    lineage.sweep({0, step, anneal::thresholds_at(table[step].beta)}, slots[step]);
    ASSERT_EQ(lineage.level(), got.levels[step * settings.capacity() + slots[step]]) << step;
  }
  EXPECT_TRUE(
      std::ranges::equal(lineage.packed_spins(),
                         std::span(got.spins).subspan(slots.back() * settings.lattice().words(),
                                                      settings.lattice().words())));
}

TEST_F(GpuAnneal, EveryDesignMatchesTheReference) {
  expect_every_design_matches(
      {.size = 4, .replicas = 1, .sweeps = 2, .beta = 0.3, .dbeta = 0.2, .seed = 1});
  expect_every_design_matches({.size = 10,
                               .replicas = 37,
                               .sweeps = 2,
                               .beta = 0.5,
                               .dbeta = 0.2,
                               .runs = 2,
                               .seed = ~0ULL});
}

TEST_F(GpuAnneal, ThePapersMultiSpinCodingMatchesALineage) {
  expect_last_lineage_matches({.size = 6,
                               .replicas = 61,
                               .sweeps = 3,
                               .beta = 0.5,
                               .dbeta = 0.1,
                               .coding = Coding::multi_spin_lcg},
                              AnnealDesign::paper);
}

TEST_F(GpuAnnealLarge, MatchesAroundTheEdgesOfWordsBlocksAndSharedMemory) {
  for (const int size : {6, 30, 32, 34, 46, 64, 66, 128, 130, 240, 242, 514}) {
    expect_every_design_matches(
        {.size = size, .replicas = 33, .sweeps = 2, .beta = 0.45, .dbeta = 0.15, .seed = 2});
  }
  for (const int replicas : {31, 32, 257, 4099}) {
    expect_every_design_matches(
        {.size = 8, .replicas = replicas, .sweeps = 3, .dbeta = 0.1, .seed = 3});
  }
}

TEST_F(GpuAnnealLarge, AdaptsItsStepsAsTheReferenceDoes) {
  expect_every_design_matches(
      {.size = 16, .replicas = 500, .sweeps = 5, .overlap = 0.85, .runs = 2});
}

TEST_F(GpuAnnealLarge, ReachesPastTwoToTheThirtyFirstSpins) {
  expect_last_lineage_matches({.size = 128,
                               .replicas = 140000,
                               .sweeps = 1,
                               .beta = 0.002,
                               .dbeta = 0.001,
                               .coding = Coding::single_spin},
                              AnnealDesign::tuned);
}

}  // namespace
}  // namespace reprise::test
