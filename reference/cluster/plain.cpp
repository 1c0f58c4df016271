// Swendsen and Wang, Phys. Rev. Lett. 58, 86 (1987); for the clock, with the embedding of Wolff,
// Phys. Rev. Lett. 62, 361 (1989).
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "reference/cluster/serial.hpp"

namespace reprise::reference::plain {
namespace {

using cluster::Kind;

std::uint32_t next_along(const lattice::Lattice& lattice, std::int64_t site, int axis) {
  const std::int64_t stride =
      std::array<std::int64_t, 3>{1, lattice.lx, std::int64_t{lattice.lx} * lattice.ly}[axis];
  const std::int64_t side = cluster::sides_of(lattice)[axis];
  const bool wraps = site / stride % side == side - 1;
  return static_cast<std::uint32_t>(site + stride - (wraps ? side * stride : 0));
}

void tally_axes(std::span<const std::uint8_t> spins, const cluster::Ensemble& ensemble,
                const std::int32_t* waves, std::span<cluster::AxisTally> tallies) {
  std::int64_t stride = 1;
  for (int axis = 0; cluster::AxisTally & tally : tallies) {
    const int side = cluster::sides_of(ensemble.lattice)[axis];
    tally = {};
    for (std::uint32_t site = 0; site < spins.size(); ++site) {
      const int s = spins[site];
      // M(k) = sum of (cos, sin) exp(i k x), with k = 2 pi / L.
      for (int i = 0; i < 4; ++i) {
        tally.mode[i] += std::int64_t{ensemble.directions[2 * s + i / 2] >> cluster::mode_shift} *
                         waves[2 * (site / stride % side) + i % 2];
      }
      if (ensemble.model.kind != Kind::clock) continue;
      // The sums over the axis's bonds of cos(t - s) and sin(t - s).
      const int turn = spins[next_along(ensemble.lattice, site, axis)] - s;
      tally.cosine += ensemble.directions[2 * std::abs(turn)];
      tally.sine += (turn < 0 ? -1 : 1) * ensemble.directions[2 * std::abs(turn) + 1];
    }
    waves += 2 * side;
    stride *= side;
    ++axis;
  }
}

cluster::Tally sweep_chain(std::span<std::uint8_t> spins, const cluster::Ensemble& ensemble,
                           std::uint32_t sweep, std::uint32_t chain) {
  const Kind kind = ensemble.model.kind;
  const int q = ensemble.model.q;
  const int mirror = ensemble.mirror(sweep, chain);
  // A clock's state s lies at the angle pi (2 s - r) / q from the mirror r.
  const auto angle = [&](int s) { return (2 * s - mirror + 2 * q) % (2 * q); };
  const auto distance = [&](int s) { return std::min(angle(s) % q, q - angle(s) % q); };

  cluster::Tally tally;
  std::vector<std::uint32_t> parent(spins.size());
  std::iota(parent.begin(), parent.end(), 0U);
  const auto root = [&](std::uint32_t site) {
    while (parent[site] != site) site = parent[site];
    return site;
  };
  for (std::uint32_t site = 0; site < spins.size(); ++site) {
    const int s = spins[site];
    // M = sum of (cos, sin) or, for Potts, sum over colours of n^2.
    tally.x += kind == Kind::potts ? std::ranges::count(spins, s) : ensemble.directions[2 * s];
    tally.y += kind == Kind::potts ? 0 : ensemble.directions[2 * s + 1];
    for (int axis = 0; axis < ensemble.lattice.dimensions; ++axis) {
      const std::uint32_t next = next_along(ensemble.lattice, site, axis);
      const int t = spins[next];
      // -E = sum over bonds of delta(s, t) or, for the clock, of cos(s - t).
      tally.alignment += kind == Kind::clock ? ensemble.directions[2 * std::abs(s - t)] : s == t;
      // Equal spins are joined with p = 1 - exp(-K). A clock's, on one side of the mirror, are
      // joined with p = 1 - exp(-2 beta sin(s) sin(t)), for their angles from it.
      const bool may_join = kind == Kind::clock ? angle(s) / q == angle(t) / q : s == t;
      const int rule =
          kind == Kind::clock ? distance(s) * ensemble.model.distances() + distance(t) : 0;
      if (may_join &&
          ensemble.site_draw(site, sweep, chain)[axis] < ensemble.thresholds_of(chain)[rule]) {
        const auto [least, other] = std::minmax({root(site), root(next)});
        parent[other] = least;
      }
    }
  }
  // Each cluster takes a random state or, for the clock, is mirrored with probability 1/2.
  for (std::uint32_t site = 0; site < spins.size(); ++site) {
    const std::uint32_t draw = ensemble.site_draw(root(site), sweep, chain)[3];
    if (kind != Kind::clock) {
      spins[site] = static_cast<std::uint8_t>(lattice::choose(draw, q));
    } else if (lattice::choose(draw, 2) != 0) {
      spins[site] = static_cast<std::uint8_t>((mirror - spins[site] + q) % q);
    }
  }
  return tally;
}

}  // namespace

void swendsen_wang(const cluster::Sweeps& sweeps, const cluster::Ensemble& ensemble) {
  for (std::int64_t i = 0; i < sweeps.count_for(ensemble); ++i) {
    for (std::uint32_t chain = 0; chain < ensemble.chains(); ++chain) {
      if (sweeps.waves != nullptr)
        tally_axes(sweeps.spins[chain], ensemble, sweeps.waves, sweeps.axes_of(i, chain));
      sweeps.tallies[i][chain] = sweep_chain(sweeps.spins[chain], ensemble,
                                             static_cast<std::uint32_t>(sweeps.first + i), chain);
    }
  }
}

}  // namespace reprise::reference::plain
