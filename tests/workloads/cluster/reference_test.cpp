#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "reference/cluster/equilibrium.hpp"
#include "reference/support/threads.hpp"
#include "tests/support/oracles.hpp"
#include "tests/workloads/cluster/trial.hpp"

namespace reprise::test {
namespace {

using cluster::Kind;
using lattice::Lattice;

TEST(ClusterLabels, MatchConnectedComponents) {
  for (const auto& entry : oracles("cluster", "labellings")) {
    SCOPED_TRACE(entry["dims"].dump());
    const Lattice lattice = lattice_of(entry);
    std::vector<std::uint32_t> labels(lattice.sites());
    reference::label_clusters(lattice, random_bonds(lattice, entry["seed"], entry["threshold"]),
                              labels);
    std::vector<std::int64_t> sizes(labels.size());
    for (const std::uint32_t label : labels) ++sizes[label];
    EXPECT_EQ(std::ssize(sizes) - std::ranges::count(sizes, 0), entry["clusters"]);
    EXPECT_EQ(std::ranges::max(sizes), entry["largest"]);
    EXPECT_EQ(std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), std::int64_t{0}),
              entry["sum_size_squared"]);
    EXPECT_EQ(std::accumulate(labels.begin(), labels.end(), std::int64_t{0}),
              entry["sum_of_labels"]);
  }
}

TEST(SwendsenWang, TwoStatePottsIsIsingAtHalfTheCoupling) {
  ClusterTrial ising({3, 5, 4, 3}, {}, {0.25});
  ClusterTrial potts({3, 5, 4, 3}, {Kind::potts, 2}, {0.5});
  EXPECT_EQ(ising.sweep(0, 30).back().alignment, potts.sweep(0, 30).back().alignment);
  EXPECT_EQ(ising.spins, potts.spins);
}

TEST(SwendsenWang, AnEvenClockReachesOddStates) {
  ClusterTrial trial({2, 8, 8}, {Kind::clock, 6}, {0.3});
  trial.sweep(0, 30);
  for (int state = 0; state < 6; ++state)
    EXPECT_GT(std::ranges::count(trial.spins, state), 0) << state;
}

TEST(SwendsenWang, ASpinOnTheMirrorNeverBonds) {
  const auto table = cluster::threshold_table({Kind::clock, 6}, std::array{100.0});
  EXPECT_EQ(std::vector(table.begin(), table.begin() + 5), std::vector<std::uint32_t>(5));
  EXPECT_EQ(table[5], 0xffffffff);
}

TEST(ClusterWaves, AreCosinesAndSinesThatAddUpToZero) {
  for (const int side : {2, 3, 7, 64, 100003}) {
    const auto table = cluster::wave_table({2, side, 1});
    std::array<std::int64_t, 2> sums{};
    for (int i = 0; i < 2 * side; ++i) {
      const int place = i / 2;
      const double angle = 2 * std::numbers::pi * (place + 0.5) / side;
      ASSERT_NEAR(table[i], 32768 * (i % 2 == 0 ? std::cos(angle) : std::sin(angle)), 1.001);
      sums[i % 2] += table[i];
    }
    EXPECT_EQ(sums, (std::array<std::int64_t, 2>{})) << side;
  }
}

TEST(LocalEquilibrium, HasTheStatedVarianceAndSlopeInEveryModel) {
  for (const cluster::Model& model : {cluster::Model{}, {Kind::potts, 4}, {Kind::clock, 7}}) {
    for (const Lattice& lattice : {Lattice{2, 5, 2}, {3, 3, 1, 4}}) {
      constexpr int runs = 1500;
      ClusterTrial trial(lattice, model, {0.35}, runs);
      trial.sweep(0, 40);
      double squares = 0;
      for (int run = 0; run < runs; ++run) {
        squares += std::pow(
            cluster::excess_energy(
                model, lattice, 0.35,
                std::span(trial.spins).subspan(run * lattice.sites(), lattice.sites()), 100)
                .sum,
            2);
      }
      const auto right = cluster::excess_energy(model, lattice, 0.35, trial.spins, 1 << 20);
      EXPECT_LT(std::abs(right.sum), 4 * std::sqrt(right.variance));
      EXPECT_NEAR(squares / right.variance, 1, 0.2);
      const auto colder = cluster::excess_energy(model, lattice, 0.36, trial.spins, 1 << 20);
      EXPECT_NEAR((colder.sum - right.sum) / right.variance, 0.01, 0.001);
    }
  }
}

void simd_sweeps(const cluster::Sweeps& sweeps, const cluster::Ensemble& ensemble) {
  cluster::Workspace workspace;
  reference::simd::swendsen_wang(sweeps, ensemble, workspace);
}

using Code = void (*)(const cluster::Sweeps&, const cluster::Ensemble&);

void expect_plain_bits(const Lattice& lattice, const cluster::Model& model,
                       const std::vector<double>& betas, int runs, int sweeps) {
  SCOPED_TRACE(testing::Message() << lattice.lx << " x " << lattice.ly << " x " << lattice.lz
                                  << ", q " << model.q);
  ClusterTrial plain(lattice, model, betas, runs);
  const auto expected = plain.sweep(3, sweeps, reference::plain::swendsen_wang);
  for (const Code code : {Code{reference::swendsen_wang}, simd_sweeps}) {
    for (const int count : {1, 3}) {
      const Threads threads(count);
      ClusterTrial fast(lattice, model, betas, runs);
      const auto tallies = fast.sweep(3, sweeps, code);
      EXPECT_TRUE(same_bytes(tallies, expected));
      EXPECT_TRUE(same_bytes(fast.axis_tallies, plain.axis_tallies));
      EXPECT_TRUE(fast.spins == plain.spins);
    }
  }
}

TEST(ClusterReference, HasTheBitsOfThePlainVersion) {
  for (const Lattice& lattice : {Lattice{2, 9, 6},
                                 {2, 2, 2},
                                 {2, 1, 1},
                                 {2, 1, 7},
                                 {2, 7, 1},
                                 {3, 5, 4, 3},
                                 {3, 3, 1, 4},
                                 {3, 2, 3, 1},
                                 {3, 13, 9, 10}}) {
    for (const cluster::Model& model : {cluster::Model{},
                                        {Kind::potts, 3},
                                        {Kind::potts, 40},
                                        {Kind::clock, 5},
                                        {Kind::clock, 6},
                                        {Kind::clock, 256}}) {
      expect_plain_bits(lattice, model, {0.4, 1.1}, 2, 8);
    }
  }
}

TEST(ClusterReference, JoinsItsStripsAndSharesItsChains) {
  expect_plain_bits({2, 331, 307}, {}, {0.42}, 1, 3);
  expect_plain_bits({2, 33001, 3}, {Kind::clock, 6}, {1.0}, 1, 3);
  expect_plain_bits({3, 47, 45, 49}, {Kind::clock, 256}, {0.3}, 2, 2);
  expect_plain_bits({3, 230, 220, 2}, {}, {0.2}, 1, 2);
  expect_plain_bits({2, 40, 30}, {}, {0.3, 0.44}, 20, 4);
}

TEST(ClusterReference, RefusesViewsThatDoNotFitTheEnsemble) {
  ClusterTrial trial({2, 4, 4, 1}, {}, {0.4});
  EXPECT_THROW(reference::swendsen_wang({.spins = {trial.spins.data(), {1, 15}}}, trial.ensemble),
               std::invalid_argument);
}

}  // namespace
}  // namespace reprise::test
