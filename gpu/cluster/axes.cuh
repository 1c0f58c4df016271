#pragma once

#include "gpu/cluster/cluster.hpp"

namespace reprise::gpu::cluster_kernels {

// Adds the sums of the spins as they are to the axis_tallies of sweep `index`, in one launch.
void tally_axes(const cluster::Sweeps& sweeps, std::int64_t index,
                const cluster::Ensemble& ensemble, cudaStream_t stream);

}  // namespace reprise::gpu::cluster_kernels
