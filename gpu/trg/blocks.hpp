// Where the blocks of a tensor with a Z_q symmetry lie in memory. Each index has a charge, and a
// block is nonzero only if its four signed charges add up to 0 mod q. A dense tensor has q = 1.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "reference/trg/network.hpp"

namespace reprise::gpu::trg_kernels {

using Extents = std::array<std::int64_t, 4>;
using Charges = std::array<int, 4>;
// How many of a leg's indices have each charge. They are sorted by it.
using Leg = std::vector<std::int64_t>;

inline std::int64_t first_index(const Leg& leg, int charge) {
  return std::accumulate(leg.begin(), leg.begin() + charge, std::int64_t{0});
}
inline std::int64_t size_of(const Leg& leg) {
  return first_index(leg, static_cast<int>(leg.size()));
}

struct Legs {
  std::array<Leg, 4> leg;
  Charges signs;

  int sectors() const { return static_cast<int>(leg[0].size()); }
  int wrap(int charge) const { return (charge % sectors() + sectors()) % sectors(); }

  Extents extents(const Charges& block) const {
    return {leg[0][block[0]], leg[1][block[1]], leg[2][block[2]], leg[3][block[3]]};
  }

  std::vector<Charges> blocks() const {
    std::vector<Charges> found;
    for (int a = 0; a < sectors(); ++a) {
      for (int b = 0; b < sectors(); ++b) {
        for (int c = 0; c < sectors(); ++c)
          found.push_back(
              {a, b, c, wrap(-signs[3] * (signs[0] * a + signs[1] * b + signs[2] * c))});
      }
    }
    return found;
  }
};

// Of a site's tensor T[l, r, u, d].
inline Legs site_legs(const Leg& horizontal, const Leg& vertical) {
  return {{horizontal, horizontal, vertical, vertical}, {1, -1, 1, -1}};
}

inline trg::Shape shape_of(const Legs& site) {
  return {size_of(site.leg[0]), size_of(site.leg[2])};
}

struct Place {
  std::int64_t offset = 0;
  Extents strides{};
};

// The whole tensor in C order, zeros included.
struct DenseLayout {
  Legs legs;

  Place place(const Charges& block) const {
    Place place;
    std::int64_t stride = 1;
    for (int axis = 3; axis >= 0; stride *= size_of(legs.leg[axis--])) {
      place.strides[axis] = stride;
      place.offset += stride * first_index(legs.leg[axis], block[axis]);
    }
    return place;
  }
};

// Two axes fused into rows and two into columns, which makes the tensor a block-diagonal matrix.
// Its q column-major blocks lie one after another, in order of their rows' summed charge. Within a
// pair of axes the first runs fastest, and the sub-blocks are in order of its charge.
struct MatrixLayout {
  Legs legs;
  std::array<int, 4> order;  // The rows' axes, then the columns'.

  std::int64_t first_row(int sector, int charge) const { return fused(0, sector, charge); }
  std::int64_t first_column(int sector, int charge) const { return fused(2, -sector, charge); }
  std::int64_t rows(int sector) const { return first_row(sector, legs.sectors()); }
  std::int64_t columns(int sector) const { return first_column(sector, legs.sectors()); }
  std::int64_t start(int sector) const {
    return sector == 0 ? 0 : start(sector - 1) + rows(sector - 1) * columns(sector - 1);
  }

  Place place(const Charges& block) const {
    const auto [r0, r1, c0, c1] = order;
    const int sector = legs.wrap(legs.signs[r0] * block[r0] + legs.signs[r1] * block[r1]);
    const Extents extents = legs.extents(block);
    Place place{start(sector) + first_row(sector, block[r0]) +
                rows(sector) * first_column(sector, block[c0])};
    place.strides[r0] = 1;
    place.strides[r1] = extents[r0];
    place.strides[c0] = rows(sector);
    place.strides[c1] = rows(sector) * extents[c0];
    return place;
  }

 private:
  // The pairs of indices whose signed charges add up to `sum`, with the first's below `limit`.
  std::int64_t fused(int pair, int sum, int limit) const {
    const int first = order[pair];
    const int second = order[pair + 1];
    std::int64_t count = 0;
    for (int charge = 0; charge < limit; ++charge) {
      const int partner = legs.wrap(legs.signs[second] * (sum - legs.signs[first] * charge));
      count += legs.leg[first][charge] * legs.leg[second][partner];
    }
    return count;
  }
};

}  // namespace reprise::gpu::trg_kernels
