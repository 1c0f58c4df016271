// What the labellings share. Each leaves a forest in the labels: every site points at a site of its
// cluster whose index is no higher, so a root is its cluster's least site.
#pragma once

#include "gpu/cluster/cluster.hpp"
#include "gpu/support/kernel.cuh"

namespace reprise::gpu::cluster_kernels {

using lattice::Lattice;
using Site = std::uint32_t;

struct Forest {
  Lattice lattice;
  std::int64_t chains = 1;
  const std::uint32_t* bonds = nullptr;
  Site* labels = nullptr;

  __device__ const std::uint32_t* bonds_of(std::int64_t chain, int axis) const {
    return bonds + (chain * lattice.dimensions + axis) * lattice.words();
  }
  __device__ Site* labels_of(std::int64_t chain) const { return labels + chain * lattice.sites(); }
};

// Each chain gets `share` blocks of a grid.
struct Block {
  __device__ explicit Block(unsigned share)
      : chain(blockIdx.x / share), index(blockIdx.x % share) {}
  unsigned chain;
  unsigned index;
};

// A stale parent is still an ancestor, so plain loads will do while others link.
__device__ inline Site root_of(const Site* parents, Site site) {
  for (Site parent = parents[site]; parent != site; parent = parents[site]) site = parent;
  return site;
}

// Hangs the higher root under the lower. If another thread has given it a parent meanwhile, that
// parent must be joined instead.
__device__ inline void link_roots(Site* parents, Site a, Site b) {
  while (a != b) {
    const Site high = max(a, b);
    b = min(a, b);
    a = atomicMin(parents + high, b);
    if (a == high) return;
  }
}

void grow_by_tiles(const Forest& forest, cudaStream_t stream);
void grow_by_komura(const Forest& forest, cudaStream_t stream);
void grow_by_kalentev(const Forest& forest, int* changed, cudaStream_t stream);
void grow_by_hawick(const Forest& forest, Site* references, int* changed, cudaStream_t stream);

// Points every site at its root.
void flatten(const Forest& forest, cudaStream_t stream);

}  // namespace reprise::gpu::cluster_kernels
