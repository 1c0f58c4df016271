// Tables that give a collision's result with no search of its class.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <vector>

#include "reference/lattice_gas/model.hpp"

namespace reprise::gpu::lattice_gas_kernels {

// A site of one colour has 1, 2, 3 or 5 candidates, so a random number below 30 chooses among them.
struct alignas(16) OneColour {
  static constexpr int choices = 30;

  struct Row {
    std::array<std::uint8_t, choices> outputs;
    // Masks of one count and momentum share this, and with the count of reds it names a class.
    std::uint16_t family;
  };
  std::array<Row, 128> rows;
};

// Two candidates' fluxes differ by a lattice vector of length 4 or less, so they change places at
// only 36 directions of the field. Those, the sectors between them and zero decide the best ones.
inline constexpr int sectors = 80;

__host__ __device__ inline int sector_of(lattice_gas::Vector field) {
  const int x = abs(field.x);
  const int y = abs(field.y);
  constexpr int ties[8][2] = {{7, 3}, {5, 3}, {1, 1}, {2, 3}, {5, 9}, {1, 3}, {1, 6}, {1, 9}};
  int place = (y > 0) + (x == 0);
  for (const auto& tie : ties) {
    const int side = tie[1] * y - tie[0] * x;
    // 0 below the tie, 1 on it and 2 above: a shift by 31 is -1 for a negative number.
    place += 2 + (side >> 31) + ((side - 1) >> 31);
  }
  return (x | y) == 0 ? 19 : place + (field.x < 0 ? 20 : 0) + (field.y < 0 ? 40 : 0);
}

__host__ __device__ inline int best_index(int family, int reds, lattice_gas::Vector field) {
  return (family * 8 + reds) * sectors + sector_of(field);
}

// The halves of an entry of Shortcuts::best.
__host__ __device__ inline std::uint32_t count_of_best(std::uint32_t entry) {
  return entry >> 16;
}
__host__ __device__ inline std::uint32_t first_of_tied(std::uint32_t entry) {
  return entry % 0x10000;
}

struct Shortcuts {
  explicit Shortcuts(const lattice_gas::Collisions& collisions);

  OneColour one_colour{};
  // The high half counts the best candidates. The low half is the only one, as red + 256 blue, or
  // where they start in `tied`.
  std::vector<std::uint32_t> best;
  std::vector<std::uint16_t> tied;
};

}  // namespace reprise::gpu::lattice_gas_kernels
