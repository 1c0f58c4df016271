// The periodic square or simple cubic lattice of the spin models.
#pragma once

#include <cstdint>

namespace reprise::lattice {

// Site x + lx (y + ly z) owns one bond on each axis, to the site above it. So a side of 2 joins
// its sites twice, and a side of 1 joins a site to itself.
struct Lattice {
  int dimensions = 2;
  int lx = 1;
  int ly = 1;
  int lz = 1;

  static constexpr Lattice square(int side) { return {2, side, side}; }

  constexpr std::int64_t rows() const { return std::int64_t{ly} * lz; }
  constexpr std::int64_t sites() const { return lx * rows(); }

  // Packed, a bit for each site: x is bit x % 32 of its row's word x / 32. Spare bits are zero.
  constexpr int row_words() const { return (lx + 31) / 32; }
  constexpr std::int64_t words() const { return row_words() * rows(); }

  // A square Ising lattice of even side has the energies -2 N + 4 k, for the levels k = 0 to N.
  constexpr std::int64_t levels() const { return sites() + 1; }
  constexpr std::int64_t energy_of(std::int64_t level) const { return 4 * level - 2 * sites(); }
  constexpr bool level_has_states(std::int64_t level) const {
    return level != 1 && level != sites() - 1;
  }
};

}  // namespace reprise::lattice
