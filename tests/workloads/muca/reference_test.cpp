#include <gtest/gtest.h>

#include <algorithm>

#include "reference/lattice/exact.hpp"
#include "reference/muca/density.hpp"
#include "reference/muca/serial.hpp"
#include "tests/support/oracles.hpp"

namespace reprise::test {
namespace {

muca::Result sample(const muca::Settings& settings) {
  std::vector<std::uint32_t> spins(settings.walkers * settings.lattice().words());
  return muca::run_sampling(settings, *reference::make_walkers(settings, spins.data()));
}

TEST(Muca, MatchesTheAuthorsFirstHistogramsBinForBin) {
  for (const auto& entry : oracles("muca", "histograms")) {
    SCOPED_TRACE(entry["L"].dump() + ", iteration " + entry["iteration"].dump());
    const muca::Iteration last = sample({.size = entry["L"],
                                         .walkers = entry["walkers"],
                                         .max_iterations = entry["iteration"].get<int>() + 1,
                                         .seed = entry["seed"]})
                                     .iterations.back();
    muca::Histogram expected(last.histogram.size());
    std::ranges::copy(entry["histogram"].get<muca::Histogram>(),
                      expected.begin() + entry["first_bin"].get<int>());
    EXPECT_EQ(last.histogram, expected);
    EXPECT_EQ(last.thermalising, entry["thermalisation_updates"]);
    EXPECT_EQ(last.measured, entry["measured_updates"]);
    EXPECT_NEAR(muca::distance_from_flat(last.histogram), entry["dK"], 1e-9);
  }
}

TEST(Muca, TheFastWalkersMatchThePlainOnesBitForBit) {
  for (const int size : {4, 10, 34}) {
    const muca::Settings settings{.size = size, .walkers = 70};
    muca::Walk walk{{~0ULL, 3, 7}, 301, 202, {}, 3};
    for (std::uint32_t i = 0; i < settings.lattice().levels() * muca::flip_kinds; ++i)
      walk.thresholds.push_back(Philox(0, 0)({i})[0]);
    std::vector<std::uint32_t> fast_spins(settings.walkers * settings.lattice().words());
    std::vector<std::uint32_t> plain_spins(fast_spins.size());
    const auto fast = reference::make_walkers(settings, fast_spins.data());
    const auto plain = reference::plain::make_walkers(settings, plain_spins.data());
    fast->randomise(walk.stream);
    plain->randomise(walk.stream);
    EXPECT_EQ(fast->take(walk), plain->take(walk));
    EXPECT_EQ(fast_spins, plain_spins);
  }
}

TEST(Muca, TheLibraryAloneGivesTheEnergyWithItsError) {
  const muca::Settings settings{.size = 4, .walkers = 64, .production = 20000};
  const auto [ln_z, energy, heat] =
      density_of(settings, sample(settings)).thermodynamics(std::array{0.4}).front();
  EXPECT_LT(energy.error, 0.02);
  EXPECT_NEAR(energy.value, lattice::exact_ising(settings.lattice(), 0.4).energy, 5 * energy.error);
}

TEST(Muca, AFlatButPartialHistogramIsNoConvergence) {
  const muca::Result result = sample({.size = 8, .walkers = 256, .flatness = 0.9});
  EXPECT_LT(muca::distance_from_flat(result.iterations.front().histogram), 0.9);
  ASSERT_TRUE(result.converged);
  EXPECT_EQ(std::ranges::count(result.iterations.back().histogram, 0), 2);
}

TEST(Muca, FewWalkersStillGiveEnoughBlocks) {
  for (const int walkers : {1, 5, 40}) {
    const muca::Settings settings{
        .size = 4, .walkers = walkers, .flatness = 0.01, .production = 1000};
    EXPECT_GE(settings.blocks(), muca::max_groups);
    EXPECT_EQ(sample(settings).blocks.size(), settings.blocks());
  }
}

TEST(Muca, TheStreamUsesAllOfTheSeedAndDoesNotWrap) {
  const muca::Stream stream{1000};
  EXPECT_NE(stream.sites(1), stream.sites(1 + (1ULL << 32)));
  EXPECT_NE(stream.sites(1), muca::Stream{1000 + (1ULL << 32)}.sites(1));
  for (const int size : {6, 10, 126})
    EXPECT_EQ(muca::Stream::site_of(~0U, size * size), size * size - 1);
}

}  // namespace
}  // namespace reprise::test
