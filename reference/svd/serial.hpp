// The serial SVDs that the GPU versions are compared with.
#pragma once

#include <cstdint>

#include "reference/svd/batch.hpp"

namespace reprise::reference {

// One matrix of the batch, by one-sided Jacobi in T's own precision.
template <class T>
void jacobi_svd(const svd::Batch<T>& batch, std::int64_t matrix, const svd::Options& options = {});

// The whole batch, as gpu::batched_svd does it.
template <class T>
void batched_svd(const svd::Batch<T>& batch, const svd::Options& options = {}) {
  for (std::int64_t matrix = 0; matrix < batch.shape.batch; ++matrix)
    jacobi_svd(batch, matrix, options);
}

// One matrix by LAPACK, for finite input. It counts no sweeps.
template <class T>
void lapack_svd(const svd::Batch<T>& batch, std::int64_t matrix);

}  // namespace reprise::reference
