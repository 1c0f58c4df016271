#include "tests/support/gpu_test.hpp"

#include <optional>

#include "gpu/cluster/cluster.hpp"
#include "gpu/cluster/resident.hpp"
#include "gpu/support/launch.hpp"
#include "gpu/support/resources.hpp"
#include "tests/workloads/cluster/trial.hpp"

namespace reprise::test {
namespace {

using cluster::Kind;
using gpu::DeviceBuffer;
using gpu::Labelling;
using gpu::cluster_kernels::fits_one_block;
using gpu::cluster_kernels::resident_is_faster;
using lattice::Lattice;

using GpuCluster = GpuTest;
using GpuClusterLarge = GpuTest;

constexpr std::array labellings{Labelling::tiles, Labelling::komura, Labelling::kalentev,
                                Labelling::hawick, Labelling::tuned};
// In place of a labelling: a block for each chain, even where that is slower.
constexpr std::optional<Labelling> resident;

testing::Message describe(const Lattice& lattice, std::optional<Labelling> labelling) {
  return testing::Message() << lattice.lx << " x " << lattice.ly << " x " << lattice.lz
                            << ", labelling " << (labelling ? static_cast<int>(*labelling) : -1);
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
  OnDevice(const ClusterTrial& trial, std::optional<Labelling> labelling)
      : directions(trial.directions),
        thresholds(trial.thresholds),
        waves(trial.waves),
        spins(trial.spins),
        scratch(labelling ? gpu::cluster_scratch_bytes(trial.ensemble.lattice,
                                                       trial.ensemble.chains(), *labelling)
                          : 0),
        ensemble(trial.ensemble),
        labelling(labelling) {
    ensemble.directions = directions.data();
    ensemble.thresholds = thresholds.data();
  }

  std::vector<cluster::Tally> sweep(std::int64_t first, std::int64_t count,
                                    cluster::AxisTally* axis_tallies = nullptr) const {
    const DeviceBuffer<cluster::Tally> tallies(count * ensemble.chains());
    const cluster::Sweeps sweeps{
        {spins.data(), {ensemble.chains(), ensemble.lattice.sites()}},
        {tallies.data(), {count, ensemble.chains()}},
        first,
        axis_tallies == nullptr ? nullptr : waves.data(),
        {axis_tallies, {count, ensemble.chains(), ensemble.lattice.dimensions}}};
    if (labelling) {
      gpu::swendsen_wang(sweeps, ensemble, *labelling, scratch.data(), nullptr);
    } else {
      gpu::cluster_kernels::sweep_resident(sweeps, ensemble, nullptr);
    }
    return tallies.download();
  }

  DeviceBuffer<std::int32_t> directions;
  DeviceBuffer<std::uint32_t> thresholds;
  DeviceBuffer<std::int32_t> waves;
  DeviceBuffer<std::uint8_t> spins;
  DeviceBuffer<char> scratch;
  cluster::Ensemble ensemble;
  std::optional<Labelling> labelling;
};

void expect_same_sweeps(ClusterTrial trial, std::optional<Labelling> labelling, int sweeps) {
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
      expect_same_sweeps(ClusterTrial(lattice, model, {0.4, 1.1}, 2), resident, 4);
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

// Rows end before, at and after the end of a word. The cold chain opens nearly every bond.
TEST_F(GpuCluster, ResidentChainsMatchAroundAWordsEdge) {
  for (const Lattice& lattice : {Lattice{2, 2, 2},
                                 {2, 31, 3},
                                 {2, 32, 5},
                                 {2, 33, 2},
                                 {2, 130, 1},
                                 {2, 1, 70},
                                 {2, 47, 45},
                                 {3, 1, 1, 1},
                                 {3, 17, 1, 5},
                                 {3, 9, 8, 7}}) {
    for (const cluster::Model& model : {cluster::Model{}, {Kind::clock, 256}})
      expect_same_sweeps(ClusterTrial(lattice, model, {0.4, 3.0}), resident, 3);
  }
}

TEST_F(GpuCluster, ResidentChainsNeedNoAxisTallies) {
  ClusterTrial trial({2, 13, 11}, {Kind::clock, 6}, {1.1}, 3);
  const OnDevice device(trial, resident);
  EXPECT_TRUE(same_bytes(device.sweep(0, 5), trial.sweep(0, 5)));
  EXPECT_TRUE(device.spins.download() == trial.spins);
}

TEST_F(GpuCluster, ChainsAreResidentIfSmallOrIfTheyFillTheCard) {
  const int card = gpu::device_attribute(cudaDevAttrMultiProcessorCount);
  const auto is_resident = [](const Lattice& lattice, int runs) {
    return resident_is_faster({lattice, {}, 1, runs});
  };
  EXPECT_TRUE(is_resident({2, 64, 64}, 1));
  EXPECT_TRUE(is_resident({2, 64, 64}, 512));
  EXPECT_TRUE(is_resident({3, 16, 16, 16}, 512));
  EXPECT_TRUE(is_resident({2, 100, 100}, card));
  EXPECT_EQ(is_resident({3, 32, 32, 32}, card), fits_one_block({3, 32, 32, 32}));
  EXPECT_FALSE(is_resident({3, 32, 32, 32}, 1));
  EXPECT_FALSE(is_resident({2, 1, 4096}, 1));
  EXPECT_FALSE(is_resident({2, 256, 256}, card));
  EXPECT_THROW(OnDevice(ClusterTrial({2, 256, 256}, {}, {0.4}), resident).sweep(0, 1),
               std::invalid_argument);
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

TEST_F(GpuClusterLarge, ResidentChainsMatchUpToTheLargestThatFits) {
  for (Lattice lattice : {Lattice{2, 181, 181}, {2, 128, 256}, {3, 32, 32, 32}}) {
    while (!fits_one_block(lattice)) --lattice.ly;
    for (const cluster::Model& model : {cluster::Model{}, {Kind::clock, 256}})
      expect_same_sweeps(ClusterTrial(lattice, model, {0.22, 0.45, 1.1}), resident, 4);
  }
}

// Blocks shrink as more of them share a multiprocessor.
TEST_F(GpuClusterLarge, ResidentChainsMatchInBlocksOfEverySize) {
  const int card = gpu::device_attribute(cudaDevAttrMultiProcessorCount);
  for (const int together : {1, 2, 3, 5}) {
    expect_same_sweeps(ClusterTrial({2, 95, 97}, {}, {0.44}, together * card), resident, 3);
    expect_same_sweeps(ClusterTrial({3, 16, 16, 16}, {Kind::clock, 256}, {0.454}, together * card),
                       resident, 3);
  }
}

// A launch takes about 900 of these sweeps.
TEST_F(GpuClusterLarge, ResidentChainsCarryOnFromLaunchToLaunch) {
  expect_same_sweeps(ClusterTrial({2, 64, 64}, {}, {0.44}, 2), resident, 2500);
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
