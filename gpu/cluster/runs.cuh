// Union-find on runs of sites, which bit operations find in words of 32 bonds along x.
#pragma once

#include "gpu/cluster/forest.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::cluster_kernels {

// A bond is spare if its neighbour at lower x and the two bonds along x already close the square.
__device__ inline std::uint32_t without_spares(std::uint32_t across, std::uint32_t along,
                                               std::uint32_t along_beyond) {
  return across & ~((across & along & along_beyond) << 1);
}

// The first site of the run that holds site x, given the word's bonds along x.
__device__ inline unsigned run_start(std::uint32_t along, unsigned x) {
  return x - __clz(~(along << 1) << (31 - x));
}

// One step of joining two nodes' trees (Rem's algorithm): the one with the higher parent moves
// under the lower, and its old parent is left to be joined. They are joined once `a` equals `b`.
__device__ inline void unite_step(Site* parents, Site& a, Site& b) {
  const Site above_a = parents[a];
  const Site above_b = parents[b];
  const Site high = above_a > above_b ? a : b;
  a = b = min(above_a, above_b);
  if (above_a == above_b) return;
  const Site old = atomicMin(parents + high, b);
  if (old != high) a = old;
}

// A whole warp joins a bond for each bit of each lane's `left`; `find_ends(bit, a, b)` gives its
// nodes. One flat loop keeps the warp together: a lane takes its next bond as soon as one is done.
template <class FindEnds>
__device__ void unite_each(Site* parents, std::uint32_t left, FindEnds find_ends) {
  for (Site a = 0, b = 0; __any_sync(all_lanes, a != b || left != 0);) {
    if (a == b && left != 0) {
      const unsigned bit = 31 - __clz(left);
      left ^= 1U << bit;
      find_ends(bit, a, b);
    }
    if (a != b) unite_step(parents, a, b);
  }
}

}  // namespace reprise::gpu::cluster_kernels
