// The SVDs on the CPU that the GPU versions are compared with.
#pragma once

#include <cstdint>

#include "reference/support/threads.hpp"
#include "reference/svd/batch.hpp"

namespace reprise::reference {

// One matrix of the batch, by one-sided Jacobi in T's own precision.
template <class T>
void jacobi_svd(const svd::Batch<T>& batch, std::int64_t matrix, const svd::Options& options = {});

// Calls body(0) ... body(count - 1) for matrices of this shape, on as many threads as they are
// worth.
void for_matrices(const svd::Shape& shape, std::int64_t count, const auto& body) {
  const std::int64_t size = std::int64_t{shape.rows} * shape.columns;
  parallel_ranges(count, 1 + 1024 / (size + 16), [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) body(i);
  });
}

// The whole batch, as gpu::batched_svd does it.
template <class T>
void batched_svd(const svd::Batch<T>& batch, const svd::Options& options = {}) {
  for_matrices(batch.shape, batch.shape.batch,
               [&](std::int64_t matrix) { jacobi_svd(batch, matrix, options); });
}

// One matrix by LAPACK, for finite input. It counts no sweeps.
template <class T>
void lapack_svd(const svd::Batch<T>& batch, std::int64_t matrix);

// One matrix by the quickest way. A long one goes by its Gram matrix, on all the threads.
template <class T>
void gram_svd(const svd::Batch<T>& batch, std::int64_t matrix);

}  // namespace reprise::reference
