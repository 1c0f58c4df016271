// What the CPU's Swendsen-Wang programs share. A lattice is cut into strips of rows, whose clusters
// grow apart and are then joined across the seams. A root is always its cluster's least site, so
// the result does not depend on the cuts or on the order of the joins.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "reference/cluster/serial.hpp"

namespace reprise::cluster {

// The bonds on one axis from site + i to above + i, for i below count.
struct Stretch {
  int axis;
  std::int64_t site;
  std::int64_t above;
  int count;
};

template <class Visit>
void for_bonds_of_row(const Lattice& lattice, std::int64_t row, const Visit& visit) {
  const std::int64_t y = lattice.lz == 1 ? row : row % lattice.ly;
  const std::int64_t start = row * lattice.lx;
  const std::int64_t layer = std::int64_t{lattice.lx} * lattice.ly;
  visit(Stretch{0, start, start + 1, lattice.lx - 1});
  visit(Stretch{0, start + lattice.lx - 1, start, 1});
  visit(Stretch{1, start, start + lattice.lx - (y + 1 == lattice.ly ? layer : 0), lattice.lx});
  if (lattice.dimensions == 3) {
    const bool wraps = start + layer >= lattice.sites();
    visit(Stretch{2, start, start + layer - (wraps ? lattice.sites() : 0), lattice.lx});
  }
}

// Union-find with path halving. A parent's index is never above its child's.
struct Forest {
  std::uint32_t root_of(std::uint32_t site) const {
    while (parents[site] != site) site = parents[site] = parents[parents[site]];
    return site;
  }
  void join(std::uint32_t a, std::uint32_t b) const {
    a = root_of(a);
    b = root_of(b);
    parents[std::max(a, b)] = std::min(a, b);
  }

  std::uint32_t* parents;
};

// Calls join(site, above) for each open bond. Listing them first, in `open`, saves a branch that no
// predictor can guess.
template <class Join>
void for_open_bonds(Stretch stretch, const std::uint8_t* bonds, std::uint32_t* open,
                    const Join& join) {
  std::size_t found = 0;
  for (int i = 0; i < stretch.count; ++i) {
    open[found] = i;
    found += bonds[stretch.site + i] >> stretch.axis & 1;
  }
  for (const std::uint32_t i : std::span(open, found)) {
    join(static_cast<std::uint32_t>(stretch.site + i),
         static_cast<std::uint32_t>(stretch.above + i));
  }
}

// One sweep of one chain. Each array has an element for each site.
struct Sweep {
  Ensemble ensemble;
  std::uint32_t index;
  std::uint32_t chain;
  std::uint8_t* spins;
  std::uint8_t* bonds;    // Bit `axis` says whether the bond on that axis is open.
  std::uint8_t* choices;  // As a root: the cluster's new state or, for the clock, 1 to mirror it.
  Forest forest;

  std::uint32_t options() const {
    return ensemble.model.kind == Kind::clock ? 2 : ensemble.model.q;
  }
};

struct Strip {
  bool holds(std::int64_t site) const { return site >= first && site < end; }

  std::int64_t first = 0;  // Sites, of whole rows.
  std::int64_t end = 0;
  std::int64_t alignment = 0;                     // Of the bonds that its sites own.
  std::array<std::int64_t, max_states> counts{};  // Of its spins, by state.
  std::array<AxisTally, 3> axes{};
  std::vector<std::uint32_t> scratch;
};

// Writes a strip's sums, bonds and choices, and the forest of the bonds that stay within it.
using GrowStrip = void(const Sweep& sweep, Strip& strip);

// Leaves each site pointing at its root. `grow` writes the forest of the bonds within a strip.
void label_in_strips(const Lattice& lattice, const std::uint8_t* bonds, Forest forest,
                     const std::function<void(Strip&)>& grow);

void sweep_in_strips(const Sweeps& sweeps, const Ensemble& ensemble, Workspace& workspace,
                     GrowStrip& grow);

}  // namespace reprise::cluster
