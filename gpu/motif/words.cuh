// A motif's probability of a word, from tables in shared memory.
#pragma once

#include "reference/motif/peaks.hpp"

namespace reprise::gpu::motif_kernels {

using namespace motif;

// Two bits for each column, the first lowest.
using Word = std::uint64_t;

// Both strands of a window that moves along a sequence.
struct Window {
  int width;
  Word plus = 0, minus = 0;

  __device__ void push(Word base) {
    plus = plus >> 2 | base % 4 << 2 * (width - 1);
    minus = minus << 2 | (~base & 3);  // Its complement is 3 - base.
  }
  __device__ void read(const std::uint8_t* bases, int count) {
    for (int j = 0; j < count; ++j) push(bases[j]);
  }
};

// The columns that one leads.
struct Group {
  int size;
  int shifts[3];

  __device__ unsigned cell_of(Word word) const {
    const unsigned bases =
        (word >> shifts[0] & 3) | (word >> shifts[1] & 3) << 2 | (word >> shifts[2] & 3) << 4;
    return bases & (cells() - 1);
  }
  __device__ int cells() const { return size == 0 ? 0 : 1 << 2 * size; }
};

struct WordTables {
  // By the whole block. `motif.leaders` must be visible to it.
  __device__ void find_groups(const Motif& motif, int width) {
    if (threadIdx.x < 32) {
      Group& group = groups[threadIdx.x] = {};
      for (int column = threadIdx.x; column < width; ++column) {
        if (motif.leaders[column] == threadIdx.x) group.shifts[group.size++] = 2 * column;
      }
      const unsigned leads_others = __ballot_sync(0xffffffff, group.size > 1);
      if (threadIdx.x == 0) joint = leads_others;
    }
    __syncthreads();
  }

  // Likewise, with `motif.cells`.
  __device__ void fill(const Motif& motif) {
    for (int i = threadIdx.x; i < max_discovered_width * 8; i += blockDim.x) {
      const auto alone = [&](int column, int base) {
        return groups[column].size == 1 ? motif.cells[column][base] : 1;
      };
      pairs[i / 16][i % 16] = alone(i / 16 * 2, i % 4) * alone(i / 16 * 2 + 1, i / 4 % 4);
    }
    __syncthreads();
  }

  // Of the plus and the minus strand, times `odds`.
  __device__ double2 weigh(const Motif& motif, const Window& window, double odds) const {
    double2 product{odds, odds};
#pragma unroll
    for (int pair = 0; pair < max_discovered_width / 2; ++pair) {
      if (2 * pair >= window.width) break;
      product.x *= pairs[pair][window.plus >> 4 * pair & 15];
      product.y *= pairs[pair][window.minus >> 4 * pair & 15];
    }
    // Each set bit in turn, the lowest first.
    for (unsigned left = joint; left != 0; left &= left - 1) {
      const int leader = __ffs(left) - 1;
      product.x *= motif.cells[leader][groups[leader].cell_of(window.plus)];
      product.y *= motif.cells[leader][groups[leader].cell_of(window.minus)];
    }
    return product;
  }

  // Sixteen doubles fill the 32 banks once, so no two lanes conflict, as they would in a wider
  // table.
  double pairs[max_discovered_width / 2][16];
  Group groups[max_discovered_width];
  unsigned joint;  // A bit for each column that leads others.
};

}  // namespace reprise::gpu::motif_kernels
