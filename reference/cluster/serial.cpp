#include "reference/cluster/serial.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace reprise::reference {
namespace {

using cluster::Ensemble;
using cluster::Kind;
using cluster::Tally;
using lattice::Lattice;

// Calls visit(axis, site, above, count) for stretches of bonds from site + i to above + i.
template <class Visit>
void for_bonds_of_row(const Lattice& lattice, std::int64_t row, const Visit& visit) {
  const std::int64_t y = row % lattice.ly;
  const std::int64_t z = row / lattice.ly;
  const std::int64_t start = row * lattice.lx;
  visit(0, start, start + 1, lattice.lx - 1);
  visit(0, start + lattice.lx - 1, start, 1);
  visit(1, start, ((y + 1) % lattice.ly + z * lattice.ly) * lattice.lx, lattice.lx);
  if (lattice.dimensions == 3) {
    visit(2, start, (y + (z + 1) % lattice.lz * lattice.ly) * lattice.lx, lattice.lx);
  }
}

class Sweeper {
 public:
  explicit Sweeper(const Ensemble& ensemble)
      : ensemble_(ensemble),
        lattice_(ensemble.lattice),
        bonds_(lattice_.sites()),
        choices_(lattice_.sites()),
        labels_(lattice_.sites()),
        draws_(3 * static_cast<std::size_t>(lattice_.lx)) {}

  Tally sweep(std::uint8_t* spins, std::uint32_t sweep, std::uint32_t chain) {
    const int q = ensemble_.model.q;
    const std::uint32_t* thresholds = ensemble_.thresholds_of(chain);
    Tally tally = tally_sites(spins);
    if (ensemble_.model.kind != Kind::clock) {
      tally.alignment = open_bonds(spins, sweep, chain, q, [&](int s, int t, std::uint32_t draw) {
        return Bond{s == t, static_cast<bool>((s == t) & (draw < thresholds[0]))};
      });
      label_clusters(lattice_, bonds_, labels_);
      for (std::size_t site = 0; site < labels_.size(); ++site)
        spins[site] = choices_[labels_[site]];
      return tally;
    }

    // Wolff's embedding: state s lies at the angle pi (2 s - r) / q from the mirror.
    const int mirror = ensemble_.mirror(sweep, chain);
    std::array<int, cluster::max_states> side{}, distance{}, image{};
    for (int s = 0; s < q; ++s) {
      const int angle = (2 * s - mirror + 2 * q) % (2 * q);
      side[s] = angle / q;
      distance[s] = std::min(angle % q, q - angle % q);
      image[s] = (mirror - s + q) % q;
    }
    const int distances = ensemble_.model.distances();
    tally.alignment = open_bonds(spins, sweep, chain, 2, [&](int s, int t, std::uint32_t draw) {
      const std::uint32_t threshold = thresholds[distance[s] * distances + distance[t]];
      return Bond{ensemble_.directions[2 * std::abs(s - t)],
                  static_cast<bool>((side[s] == side[t]) & (draw < threshold))};
    });
    label_clusters(lattice_, bonds_, labels_);
    for (std::size_t site = 0; site < labels_.size(); ++site) {
      spins[site] = static_cast<std::uint8_t>(choices_[labels_[site]] != 0 ? image[spins[site]]
                                                                           : spins[site]);
    }
    return tally;
  }

 private:
  struct Bond {
    std::int32_t alignment;
    bool open;
  };

  Tally tally_sites(const std::uint8_t* spins) const {
    std::array<std::int64_t, cluster::max_states> counts{};
    for (const std::uint8_t spin : std::span(spins, lattice_.sites())) ++counts[spin];
    Tally tally;
    for (int s = 0; s < ensemble_.model.q; ++s) {
      const bool potts = ensemble_.model.kind == Kind::potts;
      tally.x += counts[s] * (potts ? counts[s] : ensemble_.directions[2 * s]);
      tally.y += potts ? 0 : counts[s] * ensemble_.directions[2 * s + 1];
    }
    return tally;
  }

  // Also makes each site's choice among `options`, for the case that it is a root.
  template <class Rule>
  std::int64_t open_bonds(const std::uint8_t* spins, std::uint32_t sweep, std::uint32_t chain,
                          int options, const Rule& rule) {
    const Ensemble ensemble = ensemble_;  // A copy cannot alias the bytes, so the loops vectorise.
    const std::int64_t lx = lattice_.lx;
    std::uint32_t* draws = draws_.data();
    std::uint8_t* choices = choices_.data();
    std::uint8_t* bonds = bonds_.data();
    std::int64_t alignment = 0;
    std::ranges::fill(bonds_, 0);
    for (std::int64_t row = 0; row < lattice_.rows(); ++row) {
      const std::int64_t start = row * lx;
      for (std::int64_t x = 0; x < lx; ++x) {
        const Draw draw = ensemble.site_draw(static_cast<std::uint32_t>(start + x), sweep, chain);
        for (int axis = 0; axis < 3; ++axis) draws[axis * lx + x] = draw[axis];
        choices[start + x] = static_cast<std::uint8_t>(lattice::choose(draw[3], options));
      }
      for_bonds_of_row(
          lattice_, row, [&](int axis, std::int64_t site, std::int64_t above, int count) {
            std::int64_t sum = 0;
            for (int i = 0; i < count; ++i) {
              const Bond bond =
                  rule(spins[site + i], spins[above + i], draws[axis * lx + site - start + i]);
              sum += bond.alignment;
              bonds[site + i] |= static_cast<std::uint8_t>(bond.open << axis);
            }
            alignment += sum;
          });
    }
    return alignment;
  }

  Ensemble ensemble_;
  Lattice lattice_;
  std::vector<std::uint8_t> bonds_;
  std::vector<std::uint8_t> choices_;
  std::vector<std::uint32_t> labels_;
  std::vector<std::uint32_t> draws_;
};

}  // namespace

// Union-find with path halving. A parent's index is never above its child's.
void label_clusters(const Lattice& lattice, std::span<const std::uint8_t> bonds,
                    std::span<std::uint32_t> labels) {
  const auto root_of = [&](std::int64_t site) {
    while (labels[site] != site) site = labels[site] = labels[labels[site]];
    return static_cast<std::uint32_t>(site);
  };
  std::iota(labels.begin(), labels.end(), 0U);
  std::vector<int> open(lattice.lx);
  for (std::int64_t row = 0; row < lattice.rows(); ++row) {
    for_bonds_of_row(lattice, row, [&](int axis, std::int64_t site, std::int64_t above, int count) {
      // Listing the open bonds first saves a branch that no predictor can guess.
      int found = 0;
      for (int i = 0; i < count; ++i) {
        open[found] = i;
        found += bonds[site + i] >> axis & 1;
      }
      for (const int i : std::span(open).first(found)) {
        const std::uint32_t a = root_of(site + i);
        const std::uint32_t b = root_of(above + i);
        labels[std::max(a, b)] = std::min(a, b);
      }
    });
  }
  for (std::uint32_t& label : labels) label = labels[label];
}

void swendsen_wang(const cluster::Sweeps& sweeps, const Ensemble& ensemble) {
  const std::int64_t count = sweeps.count_for(ensemble);
  Sweeper sweeper(ensemble);
  for (std::uint32_t chain = 0; chain < ensemble.chains(); ++chain) {
    for (std::int64_t i = 0; i < count; ++i) {
      sweeps.tallies[i][chain] = sweeper.sweep(sweeps.spins[chain].data(),
                                               static_cast<std::uint32_t>(sweeps.first + i), chain);
    }
  }
}

}  // namespace reprise::reference
