// A quicker way to the R of a tall, well-conditioned A: the Cholesky factor of G = A^H A. It reads
// A once, where Householder's method goes over it for each column. But G's rounding errors reach
// the singular values magnified by A's condition number, so only a matrix that is proved to be
// well-conditioned is taken. Each of the others is left with a rank of zero.
#pragma once

#include "gpu/support/fetch.cuh"
#include "gpu/svd/team.cuh"

namespace reprise::gpu::svd_kernels {

inline constexpr int gram_side = warp_size;
inline constexpr int gram_threads = 128;

// A narrow matrix costs as much here as the widest, and Householder's method is then quicker.
template <class T>
bool suits_cholesky(const Job<T>& job) {
  return job.rows >= 256 && job.columns >= 12 && job.columns <= gram_side && job.cutoff == 0;
}

// Two squares: in turn a band of A, the sums over each half of it, and two copies of G.
template <class T>
using Squares = T[2][gram_side][gram_side + 1];

template <class T>
__device__ void fetch_band(Squares<T>& band, const Job<T>& job, Size own, int first_row) {
  const bool along_rows = job.a.column_stride < job.a.row_stride;
#pragma unroll 4
  for (int n = threadIdx.x; n < 2 * gram_side * gram_side; n += gram_threads) {
    const int i = along_rows ? n / gram_side : n % (2 * gram_side);
    const int j = along_rows ? n % gram_side : n / (2 * gram_side);
    fetch(band[i / gram_side][i % gram_side][j], &job.a(blockIdx.x, first_row + i, j),
          first_row + i < own.rows && j < own.columns);
  }
  finish_fetches();
}

// Replaces each square S by S^H S. A thread makes 4 x 4 elements, spread over the banks.
template <class T>
__device__ void square_in_place(Squares<T>& squares) {
  auto& ours = squares[threadIdx.x / 64];
  const int i = threadIdx.x / 8 % 8;
  const int j = threadIdx.x % 8;
  T sums[4][4] = {};
#pragma unroll 4
  for (const T* row : ours) {
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      T& sum = sums[n / 4][n % 4];
      sum = multiply_add(conjugate(row[i + n / 4 * 8]), row[j + n % 4 * 8], sum);
    }
  }
  __syncthreads();
#pragma unroll
  for (int n = 0; n < 16; ++n) ours[i + n / 4 * 8][j + n % 4 * 8] = sums[n / 4][n % 4];
  __syncthreads();
}

// Leaves G in both squares. Kahan's compensation between the bands keeps a long sum accurate.
template <class T>
__device__ void form_gram(Squares<T>& squares, const Job<T>& job, Size own) {
  constexpr int warps = gram_threads / warp_size;
  constexpr int held = gram_side / warps;
  const int top = threadIdx.x / warp_size;
  const int j = lane_index();
  T totals[held] = {};
  T lost[held] = {};
  for (int first_row = 0; first_row < own.rows; first_row += 2 * gram_side) {
    fetch_band(squares, job, own, first_row);
    square_in_place(squares);
#pragma unroll
    for (int n = 0, i = top; n < held; ++n, i += warps) {
      const T term = squares[0][i][j] + squares[1][i][j] + lost[n];
      const T next = totals[n] + term;
      lost[n] = term + -(next + -totals[n]);
      totals[n] = next;
    }
    __syncthreads();
  }
#pragma unroll
  for (int n = 0, i = top; n < held; ++n, i += warps) {
    squares[0][i][j] = squares[1][i][j] = job.adjoint ? conjugate(totals[n]) : totals[n];
  }
  __syncthreads();
}

// The largest row sum of |G|, which no eigenvalue exceeds. NaN becomes infinity. For a whole warp.
template <class T>
__device__ Real<T> spectral_bound(const T (&gram)[gram_side][gram_side + 1]) {
  Real<T> sum = 0;
  for (const T* row : gram) {
    if constexpr (is_complex_v<T>) {
      sum += hypot(row[lane_index()].re, row[lane_index()].im);
    } else {
      sum += fabs(row[lane_index()]);
    }
  }
  if (isnan(sum)) sum = INFINITY;
  for (int mask = warp_size / 2; mask > 0; mask /= 2) sum = max(sum, exchange(sum, mask));
  return sum;
}

// Turns the upper triangle into the factor of G - shift I, and says whether that is positive
// definite. For a whole warp, with a lane for each column.
template <class T>
__device__ bool factor_shifted(T (&gram)[gram_side][gram_side + 1], int side, Real<T> shift) {
  const int j = lane_index();
  for (int k = 0; k < side; ++k) {
    const Real<T> pivot = real_part(gram[k][k]) - shift;
    if (!(pivot > 0)) return false;
    __syncwarp();
    const Real<T> root = sqrt(pivot);
    const T ours = j == k ? from_real<T>(root) : gram[k][j] * (1 / root);
    gram[k][j] = ours;
    __syncwarp();
    for (int i = k + 1; i <= j; ++i)
      gram[i][j] = multiply_add(-conjugate(gram[k][i]), ours, gram[i][j]);
    __syncwarp();
  }
  return true;
}

// Writes X = R^H and its Progress, as precondition_kernel does. A block for each matrix.
template <class T>
__global__ void __launch_bounds__(gram_threads, sizeof(T) == 16 ? 2 : 4)
    cholesky_kernel(Job<T> job, T* x) {
  using R = Real<T>;
  auto& squares = *reinterpret_cast<Squares<T>*>(shared_memory());
  const std::int64_t matrix = blockIdx.x;
  const Size own = job.size(matrix);
  form_gram(squares, job, own);
  const R bound = spectral_bound(squares[0]);
  __syncthreads();

  // A was not scaled, so G must be far from underflow and overflow.
  constexpr R safe = R(sizeof(R) == 4 ? 0x1p60 : 0x1p800);
  bool taken = bound > 1 / safe && bound < safe;
  // The second warp proves that the condition number is under sqrt(8 columns), which is at most
  // 16. The errors are then no larger than the bound on those of Householder's method.
  const int warp = threadIdx.x / warp_size;
  if (taken && warp < 2)
    taken = factor_shifted(squares[warp], own.columns, warp * bound / (8 * own.columns));
  if (__syncthreads_and(taken ? 1 : 0) == 0) {
    if (threadIdx.x == 0) job.progress[matrix].rank = 0;
    return;
  }

  // |A|_F^2 <= gram_side * bound < 2^(ilogb(bound) + 6)
  const int exponent = scaled_norm_exponent - ((ilogb(bound) + 7) >> 1);
  const PowerOfTwo<R> scale(exponent);
  for (int n = threadIdx.x; n < job.columns * job.columns; n += gram_threads) {
    const int i = n / job.columns;
    const int j = n % job.columns;
    x[matrix * job.columns * job.columns + n] =
        i <= j && j < own.columns ? scale.times(conjugate(squares[0][i][j])) : T{};
  }
  if (threadIdx.x == 0)
    job.progress[matrix] = {.exponent = exponent, .rank = own.columns, .finite = true};
}

}  // namespace reprise::gpu::svd_kernels
