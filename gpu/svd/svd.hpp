// The tuned batched SVD, for float, double and std::complex of either.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "gpu/support/pooled.hpp"
#include "reference/svd/batch.hpp"

namespace reprise::gpu {

// On the current device. Throws std::invalid_argument for a shape past the limits in batch.hpp.
template <class T>
std::int64_t svd_scratch_bytes(const svd::Shape& shape);

// Queues at most eight launches. It allocates nothing, does not synchronise and leaves A unchanged.
// The batch holds device pointers, aligned to their whole element; `scratch` is 256-byte aligned
// and needs no preparation. The same input gives the same bits.
//
// A matrix that holds NaN or infinity, overflows or does not converge gets a Fault in `sweeps` and
// does not affect the others. U and V are orthonormal at any rank. Values only, and the vectors of
// the shorter side, cost least.
template <class T>
void batched_svd(const svd::Batch<T>& batch, const svd::Options& options, void* scratch,
                 cudaStream_t stream);

// The same, with scratch memory from the stream's pool.
template <class T>
void svd(const svd::Batch<T>& batch, const svd::Options& options = {},
         cudaStream_t stream = nullptr) {
  const Pooled scratch = make_pooled(svd_scratch_bytes<T>(batch.shape), stream);
  batched_svd(batch, options, scratch.get(), stream);
}

}  // namespace reprise::gpu
