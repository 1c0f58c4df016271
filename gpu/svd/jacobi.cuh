// The sweeps of the tuned SVD.
#pragma once

#include <cuda_runtime_api.h>

#include "gpu/svd/job.cuh"

namespace reprise::gpu::svd_kernels {

// Zero before the launch.
struct Queue {
  unsigned long long next_ticket;
  unsigned long long finished_matrices;
};

// Rotates the columns of each square matrix in `x` (column-major, of side job.columns) until they
// are orthogonal. Reads `rank` from job.progress, and counts `busy_sweeps` there.
template <class T>
void orthogonalise_columns(const Job<T>& job, T* x, Queue* queue, cudaStream_t stream);

}  // namespace reprise::gpu::svd_kernels
