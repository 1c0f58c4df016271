// Swendsen-Wang on the GPU, bit for bit as reference/cluster/serial.hpp. Pointers are device
// pointers, and `scratch` is 256-byte aligned. Nothing allocates.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "reference/cluster/model.hpp"

namespace reprise::gpu {

enum class Labelling {
  tiles,     // Ours: runs of sites, joined in shared memory and then across tiles.
  komura,    // Komura 2015: four kernels and no iteration.
  kalentev,  // One array, iterated. Synchronises.
  hawick,    // Two arrays, iterated. Synchronises.
  tuned,     // As tiles, but a small chain stays in one block for all its sweeps if that is faster.
};

// Enough for either function.
std::int64_t cluster_scratch_bytes(const lattice::Lattice& lattice, std::int64_t chains,
                                   Labelling labelling);

// Gives each site the least index in its cluster. `bonds` is (chains, dimensions, words): a packed
// lattice of open bonds for each axis. `labels` is (chains, sites).
void label_clusters(const lattice::Lattice& lattice, std::int64_t chains,
                    const std::uint32_t* bonds, std::uint32_t* labels, Labelling labelling,
                    void* scratch, cudaStream_t stream);

void swendsen_wang(const cluster::Sweeps& sweeps, const cluster::Ensemble& ensemble,
                   Labelling labelling, void* scratch, cudaStream_t stream);

}  // namespace reprise::gpu
