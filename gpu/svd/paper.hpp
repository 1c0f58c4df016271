// The steps of Huang et al., "A Batched Jacobi SVD Algorithm on GPUs" (2022), in our reading of its
// abstract. They are here to be measured; use svd.hpp for results. Its contract holds here too,
// except that batches cannot be ragged.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "reference/svd/batch.hpp"

namespace reprise::gpu {

enum class SvdDesign {
  pairs,    // A warp for each pair of columns, with its inner products by reduction.
  blocked,  // Rotations on Gram matrices; a kernel each to form, rotate and apply them.
  fused     // The same in one kernel, with the data staying in shared memory.
};

template <class T>
std::int64_t paper_svd_scratch_bytes(const svd::Shape& shape, SvdDesign design);

// The two blocked designs synchronise after each sweep, to learn whether to go on.
template <class T>
void paper_svd(const svd::Batch<T>& batch, const svd::Options& options, SvdDesign design,
               void* scratch, cudaStream_t stream);

}  // namespace reprise::gpu
