// Sweeps of chains that each stay in one block's shared memory. Labelling::tuned chooses them.
#pragma once

#include "gpu/cluster/cluster.hpp"

namespace reprise::gpu::cluster_kernels {

// Both are for the current device. A lattice that does not fit is never faster.
bool fits_one_block(const lattice::Lattice& lattice);
bool resident_is_faster(const cluster::Ensemble& ensemble);

// As swendsen_wang. Throws std::invalid_argument unless the lattice fits.
void sweep_resident(const cluster::Sweeps& sweeps, const cluster::Ensemble& ensemble,
                    cudaStream_t stream);

}  // namespace reprise::gpu::cluster_kernels
