#include <gmock/gmock.h>

#include <cmath>

#include "reference/anneal/analysis.hpp"
#include "reference/anneal/audit.hpp"
#include "reference/anneal/plain.hpp"
#include "reference/anneal/summary.hpp"
#include "reference/lattice/exact.hpp"
#include "reference/support/threads.hpp"
#include "tests/support/oracles.hpp"
#include "tests/workloads/anneal/trial.hpp"

namespace reprise::test {
namespace {

using anneal::Settings;

// A population with the exact distribution of energies.
std::vector<std::uint32_t> exact_histogram(const Settings& settings, double beta) {
  const lattice::Lattice lattice = settings.lattice();
  const double ln_z =
      lattice::exact_ising(lattice, beta).ln_z * static_cast<double>(lattice.sites());
  std::vector<std::uint32_t> counts;
  for (const double ln_g : lattice::exact_ln_g(lattice)) {
    const double share =
        std::exp(ln_g - beta * static_cast<double>(lattice.energy_of(std::ssize(counts))) - ln_z);
    counts.push_back(
        static_cast<std::uint32_t>(std::lround(share * static_cast<double>(settings.replicas))));
  }
  return counts;
}

TEST(Anneal, TheExactLnZIsTheSameWithoutItsDerivatives) {
  for (const int size : {4, 32}) {
    const lattice::Lattice lattice{size, size};
    for (const double beta : {0.0, 1e-4, 0.2, 0.4407, 1.0, 50.0}) {
      const double expected = lattice::exact_ising(lattice, beta).ln_z;
      EXPECT_NEAR(lattice::exact_ln_z(lattice, beta), expected, 1e-13 * expected);
    }
  }
}

TEST(Anneal, TheFastPopulationMatchesThePlainOneBitForBit) {
  for (const anneal::Coding coding : {anneal::Coding::multi_spin, anneal::Coding::single_spin}) {
    for (const int size : {4, 10, 34}) {
      const Settings settings{.size = size,
                              .replicas = 70,
                              .sweeps = 2,
                              .beta = 0.5,
                              .dbeta = 0.2,
                              .runs = 2,
                              .coding = coding,
                              .seed = 5};
      const AnnealTrial fast = AnnealTrial::serial(settings);
      const AnnealTrial plain = AnnealTrial::serial(settings, reference::plain::make_population);
      EXPECT_EQ(fast.levels, plain.levels);
      EXPECT_EQ(fast.parents, plain.parents);
      EXPECT_EQ(fast.spins, plain.spins);
      EXPECT_EQ(fast.tables.back().back().m4, plain.tables.back().back().m4);
    }
  }
}

TEST(Anneal, ThreadsChangeNoBit) {
  for (const anneal::Coding coding : {anneal::Coding::multi_spin, anneal::Coding::single_spin}) {
    const Settings settings{
        .size = 34, .replicas = 300, .sweeps = 60, .beta = 0.2, .dbeta = 0.1, .coding = coding};
    const AnnealTrial alone = AnnealTrial::serial(settings);
    const Threads threads(3);
    const AnnealTrial shared = AnnealTrial::serial(settings);
    EXPECT_TRUE(threads.found_parts());
    EXPECT_EQ(shared.levels, alone.levels);
    EXPECT_EQ(shared.spins, alone.spins);
    EXPECT_EQ(shared.tables[0].back().m4, alone.tables[0].back().m4);
  }
}

TEST(AnnealAudit, FollowsAnAncestryAsThePlainVersionDoesInEveryCoding) {
  using anneal::Coding;
  const anneal::Table table{{.beta = 0}, {.beta = 0.1}, {.beta = 0.3}, {.beta = 0.4}};
  const anneal::Ancestry ancestry{{{37, 37}, {70, 70}},
                                  {{31, 37}, {32, 37}, {95, 70}},
                                  {{64, 31}, {65, 32}, {66, 95}},
                                  {{3, 64}, {4, 64}, {5, 65}, {40, 66}}};
  for (const Coding coding : {Coding::multi_spin, Coding::single_spin, Coding::multi_spin_lcg}) {
    for (const int size : {4, 10, 34}) {
      const Settings settings{.size = size, .sweeps = 3, .coding = coding, .seed = 5};
      const anneal::Descent fast = reference::follow_ancestry(settings, 1, table, ancestry);
      const anneal::Descent plain = reference::plain::follow_ancestry(settings, 1, table, ancestry);
      EXPECT_EQ(fast.levels, plain.levels);
      EXPECT_EQ(fast.spins, plain.spins);
    }
  }
}

TEST(AnnealAudit, SeesOneWrongNumberInEachPartOfTheRecord) {
  const Settings settings{.size = 8, .replicas = 100, .sweeps = 2, .beta = 0.4, .dbeta = 0.1};
  const AnnealTrial right = AnnealTrial::serial(settings);
  const auto faults_after = [&](const auto& spoil) {
    AnnealTrial trial = right;
    spoil(trial);
    const anneal::History history{settings, trial.tables, trial.record()};
    if (!history.well_formed()) return std::int64_t{1};
    return audit_resampling(history).count + audit_tables(history).count +
           audit_lattices(history).count;
  };
  const std::int64_t middle = 2 * settings.capacity() + 50;
  EXPECT_EQ(faults_after([](AnnealTrial&) {}), 0);
  EXPECT_GT(faults_after([&](AnnealTrial& trial) { trial.levels[middle] ^= 1; }), 0);
  EXPECT_GT(faults_after([&](AnnealTrial& trial) { trial.parents[middle] ^= 1; }), 0);
  EXPECT_GT(faults_after([](AnnealTrial& trial) { trial.parents[50] ^= 1; }), 0);
  EXPECT_GT(faults_after([](AnnealTrial& trial) { trial.levels.back() ^= 1; }), 0);
  EXPECT_GT(faults_after([](AnnealTrial& trial) { trial.spins[400] ^= 1; }), 0);
  EXPECT_GT(faults_after([](AnnealTrial& trial) { trial.spins.back() ^= 1; }), 0);
  using anneal::Row;
  for (const auto column : {&Row::beta, &Row::energy, &Row::specific_heat, &Row::beta_f,
                            &Row::entropy, &Row::replicas, &Row::ln_q}) {
    EXPECT_GT(faults_after([=](AnnealTrial& trial) { trial.tables[0][2].*column += 1e-8; }), 0);
  }
}

TEST(Anneal, TheLibraryAloneGivesTheFreeEnergyWithItsError) {
  const Settings settings{.size = 8, .replicas = 2000, .sweeps = 5, .beta = 0.5, .dbeta = 0.02};
  AnnealTrial trial = AnnealTrial::serial(settings);
  const anneal::Summary summary({settings, trial.tables, trial.record()});
  ASSERT_TRUE(summary.in_equilibrium);
  EXPECT_LT(summary.all.ln_z.error, 1e-3);
  EXPECT_NEAR(summary.all.ln_z.value, lattice::exact_ising(settings.lattice(), 0.5).ln_z,
              5 * summary.all.ln_z.error);
}

TEST(AnnealSteps, HaveTheExactOverlaps) {
  const auto entry = oracles("anneal", "overlaps")[0];
  const Settings settings{.size = entry["L"], .replicas = 1'000'000'000};
  for (std::size_t i = 0; i < entry["beta"].size(); ++i) {
    EXPECT_NEAR(
        anneal::overlap_of(settings, exact_histogram(settings, entry["beta"][i]), entry["dbeta"]),
        entry["overlap"][i], 1e-7);
  }
}

TEST(AnnealSteps, AdaptToTheExactCountAndLandOnTheLastBeta) {
  const auto entry = oracles("anneal", "overlaps")[0];
  const anneal::Table table =
      AnnealTrial::serial({.size = entry["L"], .replicas = 1000, .sweeps = 10, .overlap = 0.85})
          .tables[0];
  EXPECT_GE(table.size() - 1, entry["adaptive_steps"][1]);
  EXPECT_LE(table.size() - 1, entry["adaptive_steps"][2].get<int>() + 2);
  EXPECT_EQ(table.back().beta, 1);
}

TEST(AnnealSteps, NeitherOvershootNorStopShort) {
  EXPECT_EQ(Settings{}.max_steps(), 200);
  EXPECT_EQ((Settings{.beta = 0.3, .dbeta = 0.1}).max_steps(), 3);
  EXPECT_EQ((Settings{.beta = 0.07, .dbeta = 0.01}).max_steps(), 7);
  const anneal::Table table =
      AnnealTrial::serial({.size = 4, .replicas = 50, .sweeps = 1, .beta = 0.25, .dbeta = 0.1})
          .tables[0];
  ASSERT_EQ(table.size(), 4);
  EXPECT_EQ(table[3].beta, 0.25);
  EXPECT_DOUBLE_EQ(table[0].entropy, std::log(2));
}

TEST(Resampling, PullsAPopulationBackToItsTarget) {
  const Settings settings{.size = 4, .replicas = 1000};
  std::vector<std::uint32_t> histogram(17);
  histogram[8] = 500;
  const auto parents = reference::plain::resample(
      settings, anneal::plan_step(settings, 0, 1, histogram, 0, 0.1), std::vector(500, 8));
  ASSERT_EQ(parents.size(), 1000);
  EXPECT_EQ(parents[999], 499);
}

TEST(Resampling, SaysWhenAPopulationDiesOut) {
  EXPECT_THAT(
      [] {
        AnnealTrial::serial(
            {.size = 4, .replicas = 2, .sweeps = 1, .beta = 0.5, .dbeta = 0.1, .runs = 3000});
      },
      testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("died out")));
}

TEST(Resampling, CopiesOfOneParentPartWays) {
  const Settings settings{.size = 16, .replicas = 64, .sweeps = 1, .beta = 0.3, .dbeta = 0.3};
  const AnnealTrial trial = AnnealTrial::serial(settings);
  const auto parents = std::span(trial.parents).subspan(settings.capacity());
  const auto twin = std::ranges::adjacent_find(parents) - parents.begin();
  ASSERT_NE(parents[twin], anneal::vacant);
  EXPECT_FALSE(std::ranges::equal(std::span(trial.spins).subspan(16 * twin, 16),
                                  std::span(trial.spins).subspan(16 * twin + 16, 16)));
}

// Over all 48 words, for a bit against each later bit of its replica and against the other
// replicas'.
TEST(MultiSpinStream, HasNoCorrelationBetweenPlanesOrReplicas) {
  constexpr int words = 4 * anneal::Stream::early_planes;
  constexpr int draws = 2000;
  std::vector<double> agreements(words * words * 32);
  for (std::uint32_t quad = 0; quad < draws; ++quad) {
    const Draw draw = anneal::Stream(7, 0).four_rows(quad, 0, 0, 0);
    anneal::Sequence sequence{draw[0], draw[1], draw[2]};
    std::array<std::uint32_t, words> planes{};
    for (std::uint32_t& plane : planes) plane = sequence.next();
    for (int a = 0; a < words; ++a) {
      for (int b = a + 1; b < std::min(words, a + 5); ++b) {
        for (int turn = 0; turn < 32; ++turn)
          agreements[(a * words + b) * 32 + turn] +=
              16 - std::popcount(planes[a] ^ std::rotl(planes[b], turn));
      }
    }
  }
  for (const double excess : agreements) ASSERT_LT(std::abs(excess), 5 * std::sqrt(8.0 * draws));
}

TEST(Reweighting, RecoversTheDensityOfStatesFromWrongFreeEnergies) {
  const Settings settings{.size = 8, .replicas = 1'000'000'000};
  const lattice::Lattice lattice = settings.lattice();
  anneal::Table table;
  std::vector<double> histogram(lattice.levels());
  for (const double beta : {0.0, 0.2, 0.4, 0.6}) {
    table.push_back({.beta = beta,
                     .beta_f = -lattice::exact_ising(lattice, beta).ln_z + 0.01 * beta,
                     .replicas = 1e9});
    std::ranges::transform(histogram, exact_histogram(settings, beta), histogram.begin(),
                           std::plus());
  }
  const auto error = [&](int passes) {
    const auto ln_g = anneal::reweight_histograms(lattice, table, histogram, passes);
    return std::abs(lattice::thermodynamics_of(lattice, ln_g, 0.33).energy -
                    lattice::exact_ising(lattice, 0.33).energy);
  };
  EXPECT_GT(error(1), 1e-3);
  EXPECT_LT(error(300), 1e-7);
}

// A plain mean over such small runs is off by several hundredths.
TEST(WeightedAverage, RemovesTheBiasOfSmallPopulations) {
  const Settings settings{
      .size = 6, .replicas = 16, .sweeps = 1, .beta = 0.45, .dbeta = 0.075, .runs = 6000};
  const auto tables = AnnealTrial::serial(settings).tables;
  const auto exact = lattice::exact_ising(settings.lattice(), settings.beta);
  double plain = 0;
  for (const anneal::Table& table : tables) plain += table.back().energy / settings.runs;
  const anneal::Row weighted = anneal::weighted_average(settings, tables).back();
  EXPECT_GT(plain - exact.energy, 0.04);
  EXPECT_NEAR(weighted.energy, exact.energy, 0.015);
  EXPECT_NEAR(weighted.specific_heat, exact.specific_heat, 0.06);
  EXPECT_NEAR(-weighted.beta_f, exact.ln_z, 0.002);
}

TEST(Families, AreCountedByTheirShares) {
  const anneal::Families families = anneal::families_of(std::array{0, 0, 3, 5});
  EXPECT_EQ(families.count, 3);
  EXPECT_DOUBLE_EQ(families.mean_square_size, 1.5);
  EXPECT_DOUBLE_EQ(families.entropic_size, std::sqrt(2));
}

}  // namespace
}  // namespace reprise::test
