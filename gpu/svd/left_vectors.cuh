// U from A and V. The columns of B = A V are U diag(s) but for errors of size u |A|, which tilt the
// short ones. Any QR factorisation of B mends that, and the cheapest that is safe is used.
#pragma once

#include "gpu/svd/householder.cuh"

namespace reprise::gpu::svd_kernels {

enum class Mend { nothing, first_order, householder };

// B's cosines are about u times the condition number. They fill a k x k corner of what is judged
// as an m x m matrix, so in a tall and well-conditioned B they can stay. While their squares are
// below u, one step of Gram-Schmidt, for all columns at once, removes them.
template <class T>
__device__ Mend choose_mend(Size size, Real<T> condition_squared) {
  const Real<T> slack = min(8, size.rows / max(size.columns, 1));
  if (condition_squared < slack * slack) return Mend::nothing;
  return condition_squared < 1 / (256 * unit_roundoff<T>) ? Mend::first_order : Mend::householder;
}

// Multiplies the team's matrix, of which `terms` columns count, by the row-major `factor`. Each
// thread makes a tile, and a band of rows is replaced once all have read it. Ends with a barrier.
template <class T, bool Spills>
__device__ void multiply_in_place(const Team<T, Spills>& team, Size size, int terms,
                                  const T* factor, int pitch) {
  constexpr int tile_rows = sizeof(T) == 16 ? 2 : 4;
  const int half = max(1, (size.columns + 1) / 2);
  const int left = team.member % half;
  const int right = min(left + half, max(size.columns, 1) - 1);
  const int tiles_down = team.threads / half;
  for (int band = 0; band < size.rows; band += tiles_down * tile_rows) {
    const int wanted = band + team.member / half * tile_rows;
    const bool present = team.member / half < tiles_down && wanted < size.rows;
    T sums[tile_rows][2] = {};
    if (present) {
      int rows[tile_rows];
#pragma unroll
      for (int r = 0; r < tile_rows; ++r) rows[r] = min(wanted + r, size.rows - 1);
#pragma unroll 4
      for (int k = 0; k < terms; ++k) {
        const T* a = team.column(k);
        const T first = factor[k * pitch + left];
        const T second = factor[k * pitch + right];
#pragma unroll
        for (int r = 0; r < tile_rows; ++r) {
          sums[r][0] = multiply_add(a[rows[r]], first, sums[r][0]);
          sums[r][1] = multiply_add(a[rows[r]], second, sums[r][1]);
        }
      }
    }
    __syncthreads();
#pragma unroll
    for (int r = 0; r < tile_rows; ++r) {
      if (!present || wanted + r >= size.rows) continue;
      team.column(left)[wanted + r] = sums[r][0];
      if (left + half < size.columns) team.column(right)[wanted + r] = sums[r][1];
    }
  }
  __syncthreads();
}

// The R^-1 of B = Q R, to first order in the cosines.
template <class T, bool Spills>
__device__ void write_correction(const Team<T, Spills>& team, Size size, int own_columns, T* out,
                                 int pitch) {
  constexpr int together = 4;
  team.for_each_column(0, size.columns, [&](int j, bool present) {
    const T* b = team.column(j);
    const bool writes = present && j < own_columns;
    const Real<T> inverse_norm = writes ? inverse_root(team.norms[j]) : 0;
    const int last_of_warp = team.warp_max(j);
    for (int first = 0; first < last_of_warp; first += together) {
      const T* others[together];
      T dots[together] = {};
#pragma unroll
      for (int n = 0; n < together; ++n) others[n] = team.column(min(first + n, last_of_warp));
#pragma unroll 2
      for (int i = team.lane; i < size.rows; i += team.lanes) {
#pragma unroll
        for (int n = 0; n < together; ++n)
          dots[n] = multiply_add(conjugate(others[n][i]), b[i], dots[n]);
      }
#pragma unroll
      for (int n = 0; n < together; ++n) {
        const T dot = group_sum(dots[n], team.lanes);
        if (writes && team.lane == 0 && first + n < j)
          out[(first + n) * pitch + j] = dot * inverse_norm;
      }
    }
  });
  __syncthreads();
  team.for_each({own_columns, own_columns}, true, [&](int i, int j) {
    const Real<T> inverse_norm = inverse_root(team.norms[i]);
    T& entry = out[i * pitch + j];
    entry =
        i < j ? entry * -(inverse_norm * inverse_norm) : from_real<T>(i == j ? inverse_norm : 0);
  });
  __syncthreads();
}

// Turns B, with its norms measured, into U. `spare` is a square of side `pitch` that is zero past
// the matrix's own columns. Ends with a barrier.
template <class T, bool Spills>
__device__ void make_left_vectors(const Team<T, Spills>& team, Size size, int own_columns, T* spare,
                                  int pitch) {
  using R = Real<T>;
  // Teams in lockstep all do what the worst of them needs.
  const R shortest = team.norms[max(own_columns, 1) - 1];
  const Mend mend = own_columns == 0 ? Mend::nothing
                    : shortest < zero_below_squared<T>
                        ? Mend::householder
                        : choose_mend<T>(size, team.norms[0] / shortest);
  if (__syncthreads_or(mend != Mend::nothing) == 0) {
    team.for_each_column(0, size.columns, [&](int j, bool present) {
      const R scale = j < own_columns ? inverse_root(team.norms[j]) : 0;
      T* u = team.column(j);
      for (int i = team.lane; i < size.rows && present; i += team.lanes) u[i] = u[i] * scale;
    });
    __syncthreads();
  } else if (__syncthreads_or(mend == Mend::householder) == 0) {
    write_correction(team, size, own_columns, spare, pitch);
    multiply_in_place(team, size, own_columns, spare, pitch);
  } else {
    orthonormalise(team, size);
  }
}

}  // namespace reprise::gpu::svd_kernels
