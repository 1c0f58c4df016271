// The small factorisation in a Cholesky QR. It is bound by latency: a chain of one step a column.
#pragma once

#include <cstdint>
#include <limits>

#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::trg_kernels {

inline constexpr int max_cholesky_width = 512;
// Columns this close to orthogonal come out of a Cholesky QR orthonormal to rounding.
inline constexpr double small_overlap = 0.5;

// Column-major matrices, each in a square of side `leading`.
struct CholeskyBatch {
  const double* grams;         // W^T W = R^T R.
  double* inverses;            // R^-1, so that W R^-1 is orthonormal.
  const std::int32_t* widths;  // Each one twice.
  int leading;
  double* overlaps;  // The norm of the cosines between W's columns.
};

constexpr int cholesky_threads(int size) {
  return size <= 64 ? 512 : 1024;
}

// Scaling to a unit diagonal removes the spread of the columns' lengths. If they still overlap, a
// shift keeps the pivots positive, and W R^-1 is only better conditioned than W.
// Up to a size of 128 the matrix stays in registers, and only the pivot's row is shared.
template <int Size>
__global__ void __launch_bounds__(cholesky_threads(Size)) cholesky_kernel(CholeskyBatch batch) {
  constexpr int warps = cholesky_threads(Size) / warp_size;
  __shared__ double scales[Size];
  __shared__ double pivots[Size];
  __shared__ double pivot_rows[2][Size];
  __shared__ double shift;
  const int width = batch.widths[2 * blockIdx.x];
  const int start = blockIdx.x * batch.leading * batch.leading;
  double held[Size / warps][Size / warp_size];
  const auto for_each_entry = [&](int first_row, const auto& action) {
#pragma unroll
    for (int row = 0; row < Size / warps; ++row) {
      const int i = row * warps + warp_index();
      if (i < first_row || i >= width) continue;
#pragma unroll
      for (int column = 0; column < Size / warp_size; ++column) {
        const int k = column * warp_size + lane_index();
        if (k < width) action(i, k, held[row][column]);
      }
    }
  };

  if (const int i = threadIdx.x; i < width)
    scales[i] = rsqrt(batch.grams[start + i * (batch.leading + 1)]);
  __syncthreads();
  double squares = 0;
  for_each_entry(0, [&](int i, int k, double& entry) {
    entry = batch.grams[start + i * batch.leading + k] * scales[i] * scales[k];
    if (k != i) squares += entry * entry;
    if (i == 0) pivot_rows[0][k] = entry;
  });
  squares = block_sum(squares);
  if (threadIdx.x == 0) {
    batch.overlaps[blockIdx.x] = sqrt(squares);
    shift = sqrt(squares) < small_overlap ? 0 : 32 * width * std::numeric_limits<double>::epsilon();
  }
  __syncthreads();

  // Gaussian elimination of [G | 1]. The part of 1 that has changed takes the place of G's zeros.
  for (int j = 0; j < width; ++j) {
    const double* pivot_row = pivot_rows[j % 2];
    const double pivot = pivot_row[j] + shift;
    const double reciprocal = __drcp_rn(pivot);
    if (threadIdx.x == 0) pivots[j] = pivot;
    for_each_entry(j + 1, [&](int i, int k, double& entry) {
      const double factor = pivot_row[i] * reciprocal;
      entry = k == j ? -factor : entry - factor * pivot_row[k];
      if (i == j + 1) pivot_rows[i % 2][k] = entry;
    });
    __syncthreads();
  }
  for_each_entry(0, [&](int i, int k, double entry) {
    batch.inverses[start + i * batch.leading + k] =
        k > i ? 0 : (k == i ? 1 : entry) * scales[k] * rsqrt(pivots[i]);
  });
}

template <int Size = 64>
void invert_cholesky_factors(const CholeskyBatch& batch, std::int64_t count, cudaStream_t stream) {
  if constexpr (Size < max_cholesky_width) {
    if (batch.leading > Size) return invert_cholesky_factors<2 * Size>(batch, count, stream);
  }
  launch(cholesky_kernel<Size>, {count, cholesky_threads(Size)}, stream, batch);
}

}  // namespace reprise::gpu::trg_kernels
