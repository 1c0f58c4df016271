// Householder QR of a team's matrix, in place. Every function starts from team.norms, as
// Team::measure leaves them, and ends with a barrier.
#pragma once

#include "gpu/svd/team.cuh"

namespace reprise::gpu::jacobi {

// H = I - tau v v^H takes x to `diagonal` e_1. v is x with `head` as its first element, so x stays
// where it is and H can be had again from it and its norm.
template <class T>
struct Reflector {
  __device__ Reflector(T first, Real<T> norm_squared) {
    using R = Real<T>;
    if (norm_squared < zero_below_squared<T>) return;
    const R norm = sqrt(norm_squared);
    R size = 0;
    if constexpr (is_complex_v<T>) {
      // Near underflow the phase would be inaccurate, and so small an element has no effect.
      constexpr R negligible = zero_below_squared<T> * unit_roundoff<T> * unit_roundoff<T> / 16;
      size = squared(first) < negligible ? 0 : sqrt(squared(first));
      sign = size == 0 ? from_real<T>(-1) : first * (-1 / size);
    } else {
      size = fabs(first);
      sign = first < 0 ? 1 : -1;
    }
    diagonal = sign * norm;
    head = sign * -(size + norm);
    tau = 1 / (norm * (norm + size));
  }

  T sign = from_real<T>(1);  // Of the diagonal.
  T diagonal = {};
  T head = {};
  Real<T> tau = 0;
};

// Applies the reflector of column k to the columns after it. With `Measure`, it also finds the
// norms of what lies below row k: updating the old ones instead would cancel.
template <bool Measure, class T, bool Spills>
__device__ void reflect(const Team<T, Spills>& team, Size size, int k, Real<T> norm_squared) {
  if (k + 1 + team.first_group_of_warp >= size.columns) return;
  constexpr int in_flight = sizeof(T) == 16 ? 2 : 4;
  const T* v = team.column(k);
  const Reflector<T> h(v[k], norm_squared);
  const int lanes = team.lanes;

  team.for_each_column(k + 1, size.columns, [&](int j, bool present) {
    T* a = team.column(j);
    const int end = present ? size.rows : 0;
    const bool has_top = present && team.lane == 0;
    const T top = has_top ? a[k] : T{};
    T dot = conjugate(h.head) * top;
#pragma unroll 4
    for (int i = k + 1 + team.lane; i < end; i += lanes) {
      dot = multiply_add(conjugate(v[i]), a[i], dot);
    }
    const T factor = group_sum(dot, lanes) * -h.tau;

    if (has_top) a[k] = multiply_add(factor, h.head, top);
    Real<T> remainder = 0;
    for (int i = k + 1 + team.lane; i < end; i += in_flight * lanes) {
      // Loads first: the compiler cannot move them past a store that might alias.
      T updated[in_flight];
#pragma unroll
      for (int n = 0, row = i; n < in_flight; ++n, row += lanes) {
        updated[n] = row < end ? multiply_add(factor, v[row], a[row]) : T{};
      }
#pragma unroll
      for (int n = 0, row = i; n < in_flight; ++n, row += lanes) {
        if (row < end) a[row] = updated[n];
        if constexpr (Measure) remainder = add_square(updated[n], remainder);
      }
    }
    if constexpr (Measure) {
      remainder = group_sum(remainder, lanes);
      if (has_top) team.norms[j] = remainder;
    }
  });
}

// The longest of the columns from k on, to about 0.2%: its index rides in the low bits of its norm.
template <class T, bool Spills>
__device__ int choose_pivot(const Team<T, Spills>& team, int k, int columns) {
  constexpr unsigned index_mask = svd::max_short_side - 1;
  const int stride = min(team.threads, warp_size);
  unsigned best = 0;
  for (int j = k + team.member % warp_size; j < columns; j += stride) {
    best = max(best, (magnitude_bits(team.norms[j]) | index_mask) - j);
  }
  return index_mask - (team.warp_max(best) & index_mask);
}

// A P = Q R, with P in team.order. Returns the rank: the first step whose pivot is zero, or
// below `cutoff` times the first.
template <class T, bool Spills>
__device__ int factor_with_pivoting(const Team<T, Spills>& team, Size size, Real<T> cutoff) {
  for (int j = team.member; j < size.columns; j += team.threads) team.order[j] = j;
  __syncthreads();
  int rank = size.values();
  Real<T> smallest = zero_below_squared<T>;
  for (int k = 0; k < size.values(); ++k) {
    const int pivot = choose_pivot(team, k, size.columns);
    const Real<T> norm_squared = team.norms[pivot];
    if (k == 0) smallest = max(smallest, cutoff * cutoff * norm_squared);
    if (norm_squared < smallest) rank = min(rank, k);
    if (rank == k && team.alone()) break;

    if (pivot != k) {
      T* ours = team.column(k);
      T* theirs = team.column(pivot);
      for (int i = team.member; i < size.rows; i += team.threads) {
        ours[i] = std::exchange(theirs[i], T(ours[i]));
      }
      if (team.member == 0) team.order[k] = std::exchange(team.order[pivot], int{team.order[k]});
    }
    __syncthreads();
    if (team.member == 0) team.norms[k] = norm_squared;
    reflect<true>(team, size, k, norm_squared);
    __syncthreads();
  }
  return rank;
}

// Replaces the matrix, which is not wide, by the Q of A = Q R with R's diagonal not negative.
// Columns that are orthonormal stay as they are, and zero columns after them complete the set.
template <class T, bool Spills>
__device__ void orthonormalise(const Team<T, Spills>& team, Size size) {
  for (int k = 0; k + 1 < size.columns; ++k) {
    reflect<true>(team, size, k, team.norms[k]);
    __syncthreads();
  }
  // Backwards, so that each column of Q takes the place of a reflector that has done its work.
  for (int k = size.columns - 1; k >= 0; --k) {
    T* v = team.column(k);
    const T first = v[k];
    reflect<false>(team, size, k, team.norms[k]);
    __syncthreads();
    if (team.member < size.rows) {
      const Reflector<T> h(first, team.norms[k]);
      const T factor = conjugate(h.head) * h.sign * -h.tau;
      for (int i = team.member; i < size.rows; i += team.threads) {
        v[i] = i < k ? T{} : i == k ? multiply_add(factor, h.head, h.sign) : factor * v[i];
      }
    }
    __syncthreads();
  }
}

}  // namespace reprise::gpu::jacobi
