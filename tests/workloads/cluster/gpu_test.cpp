#include "tests/support/gpu_test.hpp"

#include "gpu/cluster/cluster.hpp"
#include "gpu/support/resources.hpp"
#include "tests/workloads/cluster/trial.hpp"

namespace reprise::test {
namespace {

using cluster::Kind;
using gpu::DeviceBuffer;
using gpu::Labelling;
using lattice::Lattice;

using GpuCluster = GpuTest;
using GpuClusterLarge = GpuTest;

constexpr std::array labellings{Labelling::tiles, Labelling::komura, Labelling::kalentev,
                                Labelling::hawick};

testing::Message describe(const Lattice& lattice, Labelling labelling) {
  return testing::Message() << lattice.lx << " x " << lattice.ly << " x " << lattice.lz
                            << ", labelling " << static_cast<int>(labelling);
}

void expect_canonical_labels(const Lattice& lattice, double open) {
  const auto bonds = random_bonds(lattice, 5, static_cast<std::uint64_t>(open * 0x1p32));
  std::vector<std::uint32_t> expected(lattice.sites());
  reference::label_clusters(lattice, bonds, expected);

  std::vector<std::uint32_t> packed(lattice.dimensions * lattice.words());
  for (std::int64_t site = 0; site < lattice.sites(); ++site) {
    const std::int64_t x = site % lattice.lx;
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
      packed[axis * lattice.words() + site / lattice.lx * lattice.row_words() + x / 32] |=
          (bonds[site] >> axis & 1U) << x % 32;
    }
  }
  const DeviceBuffer<std::uint32_t> planes(packed);
  for (const Labelling labelling : labellings) {
    const DeviceBuffer<std::uint32_t> labels(lattice.sites());
    const DeviceBuffer<char> scratch(gpu::cluster_scratch_bytes(lattice, 1, labelling));
    gpu::label_clusters(lattice, 1, planes.data(), labels.data(), labelling, scratch.data(),
                        nullptr);
    EXPECT_TRUE(labels.download() == expected) << describe(lattice, labelling) << ", open " << open;
  }
}

struct OnDevice {
  OnDevice(const ClusterTrial& trial, Labelling labelling)
      : directions(trial.directions),
        thresholds(trial.thresholds),
        waves(trial.waves),
        spins(trial.spins),
        scratch(
            gpu::cluster_scratch_bytes(trial.ensemble.lattice, trial.ensemble.chains(), labelling)),
        ensemble(trial.ensemble),
        labelling(labelling) {
    ensemble.directions = directions.data();
    ensemble.thresholds = thresholds.data();
  }

  std::vector<cluster::Tally> sweep(std::int64_t first, std::int64_t count,
                                    cluster::AxisTally* axis_tallies = nullptr) const {
    const DeviceBuffer<cluster::Tally> tallies(count * ensemble.chains());
    gpu::swendsen_wang({{spins.data(), {ensemble.chains(), ensemble.lattice.sites()}},
                        {tallies.data(), {count, ensemble.chains()}},
                        first,
                        axis_tallies == nullptr ? nullptr : waves.data(),
                        {axis_tallies, {count, ensemble.chains(), ensemble.lattice.dimensions}}},
                       ensemble, labelling, scratch.data(), nullptr);
    return tallies.download();
  }

  DeviceBuffer<std::int32_t> directions;
  DeviceBuffer<std::uint32_t> thresholds;
  DeviceBuffer<std::int32_t> waves;
  DeviceBuffer<std::uint8_t> spins;
  DeviceBuffer<char> scratch;
  cluster::Ensemble ensemble;
  Labelling labelling;
};

void expect_same_sweeps(ClusterTrial trial, Labelling labelling, int sweeps) {
  SCOPED_TRACE(describe(trial.ensemble.lattice, labelling) << ", q " << trial.ensemble.model.q);
  const OnDevice device(trial, labelling);
  const auto expected = trial.sweep(3, sweeps);
  const DeviceBuffer<cluster::AxisTally> axis_tallies(trial.axis_tallies.size());
  EXPECT_TRUE(same_bytes(device.sweep(3, sweeps, axis_tallies.data()), expected));
  EXPECT_TRUE(same_bytes(axis_tallies.download(), trial.axis_tallies));
  EXPECT_TRUE(device.spins.download() == trial.spins);
}

TEST_F(GpuCluster, EveryLabellingGivesTheLeastSite) {
  for (const Lattice& lattice : {Lattice{2, 1, 1},
                                 {2, 2, 2},
                                 {2, 1, 70},
                                 {2, 300, 1},
                                 {2, 131, 67},
                                 {3, 3, 4, 5},
                                 {3, 33, 17, 18}}) {
    for (const double open : {0.5 / (lattice.dimensions - 1), 1.0})
      expect_canonical_labels(lattice, open);
  }
}

TEST_F(GpuCluster, EveryModelMatchesTheReference) {
  for (const cluster::Model& model : {cluster::Model{},
                                      {Kind::potts, 3},
                                      {Kind::potts, 256},
                                      {Kind::clock, 5},
                                      {Kind::clock, 6},
                                      {Kind::clock, 256}}) {
    for (const Lattice& lattice : {Lattice{2, 1, 1}, {2, 35, 19}, {3, 2, 5, 3}}) {
      expect_same_sweeps(ClusterTrial(lattice, model, {0.4, 1.1}, 2), Labelling::tiles, 4);
    }
  }
}

TEST_F(GpuCluster, AxisTalliesMatchAroundABlocksEdge) {
  for (const Lattice& lattice : {Lattice{2, 63, 65},
                                 {2, 64, 64},
                                 {2, 4097, 1},
                                 {2, 1, 257},
                                 {3, 17, 1, 15},
                                 {3, 19, 18, 25}}) {
    for (const cluster::Model& model : {cluster::Model{Kind::potts, 5}, {Kind::clock, 256}})
      expect_same_sweeps(ClusterTrial(lattice, model, {0.3}, 2), Labelling::tiles, 2);
  }
}

TEST_F(GpuCluster, ThePapersLabellingsGiveTheSameSweeps) {
  for (const Labelling labelling : labellings) {
    expect_same_sweeps(ClusterTrial({3, 9, 8, 11}, {}, {0.1, 0.22}, 2), labelling, 3);
  }
}

TEST_F(GpuClusterLarge, LabelsAreRightAroundEveryTileEdge) {
  for (const double open : {0.0, 0.25, 0.5, 0.9}) {
    for (const int lx : {31, 32, 33, 127, 128, 129, 257}) {
      for (const int ly : {2, 63, 64, 65}) expect_canonical_labels({2, lx, ly}, open);
    }
    for (const int side : {1, 15, 16, 17, 33}) {
      expect_canonical_labels({3, 64, side, 17}, open);
      expect_canonical_labels({3, 31, 16, side}, open);
    }
  }
}

TEST_F(GpuClusterLarge, CriticalLatticesOfManyTilesMatchTheReference) {
  expect_canonical_labels({2, 2048, 2048}, 0.5);
  expect_canonical_labels({3, 128, 128, 128}, 0.2488);
  expect_same_sweeps(ClusterTrial({2, 1031, 1009}, {}, {0.44}), Labelling::tiles, 20);
  expect_same_sweeps(ClusterTrial({3, 101, 97, 89}, {Kind::clock, 256}, {0.454}), Labelling::tiles,
                     10);
}

// At beta = 0 no bond opens, so each spin is its own draw.
TEST_F(GpuClusterLarge, ReachesPastTwoToTheThirtyFirstSites) {
  constexpr int chains = 2100;
  const Lattice lattice{2, 1024, 1024};
  const OnDevice device(ClusterTrial(lattice, {}, {0.0}, chains), Labelling::tiles);
  const auto tallies = device.sweep(0, 1);
  EXPECT_EQ(tallies.back().alignment, 2 * lattice.sites());
  const auto spins = device.spins.download();
  for (std::uint32_t site = 0; site < lattice.sites(); ++site) {
    ASSERT_EQ(spins[(chains - 1) * lattice.sites() + site],
              device.ensemble.site_draw(site, 0, chains - 1)[3] >> 31);
  }
}

}  // namespace
}  // namespace reprise::test
