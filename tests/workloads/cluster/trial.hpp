// A small simulation, with the tables that it points into.
#pragma once

#include <algorithm>
#include <vector>

#include "reference/cluster/serial.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::test {

struct ClusterTrial {
  ClusterTrial(const lattice::Lattice& lattice, const cluster::Model& model,
               const std::vector<double>& betas, int runs = 1)
      : directions(cluster::direction_table(model)),
        thresholds(cluster::threshold_table(model, betas)),
        waves(cluster::wave_table(lattice)),
        ensemble{lattice,
                 model,
                 static_cast<int>(betas.size()),
                 runs,
                 lattice::Stream(0x123456789ab),
                 directions.data(),
                 thresholds.data()},
        spins(ensemble.chains() * lattice.sites()) {}

  std::vector<cluster::Tally> sweep(
      std::int64_t first, std::int64_t count,
      void (*code)(const cluster::Sweeps&, const cluster::Ensemble&) = reference::swendsen_wang) {
    std::vector<cluster::Tally> tallies(count * ensemble.chains());
    // Not zeros, which a sum could rely on.
    axis_tallies.assign(tallies.size() * ensemble.lattice.dimensions, {{1, 2, 3, 4}, 5, 6});
    code({{spins.data(), {ensemble.chains(), ensemble.lattice.sites()}},
          {tallies.data(), {count, ensemble.chains()}},
          first,
          waves.data(),
          {axis_tallies.data(), {count, ensemble.chains(), ensemble.lattice.dimensions}}},
         ensemble);
    return tallies;
  }

  std::vector<std::int32_t> directions;
  std::vector<std::uint32_t> thresholds;
  std::vector<std::int32_t> waves;
  cluster::Ensemble ensemble;
  std::vector<std::uint8_t> spins;
  std::vector<cluster::AxisTally> axis_tallies;  // Of the last call.
};

template <class T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

// A byte for each site, with a bit for each axis.
inline std::vector<std::uint8_t> random_bonds(const lattice::Lattice& lattice, std::uint64_t seed,
                                              std::uint64_t threshold) {
  std::vector<std::uint8_t> bonds(lattice.sites());
  for (std::int64_t bond = 0; bond < lattice.dimensions * lattice.sites(); ++bond) {
    if (SplitMix(seed).bits(bond) >> 32 < threshold) {
      bonds[bond / lattice.dimensions] |= static_cast<std::uint8_t>(1 << bond % lattice.dimensions);
    }
  }
  return bonds;
}

}  // namespace reprise::test
