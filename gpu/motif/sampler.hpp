// Discovery. All pointers are to device memory, and both calls only queue work.
#pragma once

#include <cuda_runtime_api.h>

#include "reference/motif/peaks.hpp"

namespace reprise::gpu {

// The chains of motif::run_chain, from 0 on. They take the same steps unless a draw falls within
// FP64's rounding of a boundary. `sites` is [chain][sequence], and `leaders` is [chain][column].
void sample_motifs(const motif::Peaks& peaks, const motif::Sampling& sampling, int chains,
                   motif::Site* sites, std::int32_t* leaders, cudaStream_t stream);

// The paper's design, which moves only a sweep's scan to the GPU: see motif::Weigher.
void weigh_windows(const motif::Peaks& peaks, std::int64_t positions,
                   const motif::Sampling& sampling, const motif::Motif* motif, double* weights,
                   cudaStream_t stream);

}  // namespace reprise::gpu
