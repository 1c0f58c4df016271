// Householder QR of a team's matrix, in place. Every function starts from team.norms, as
// Team::measure leaves them, and ends with a barrier.
#pragma once

#include "gpu/svd/team.cuh"

namespace reprise::gpu::svd_kernels {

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
//
// Given the team's `Lanes` at compile time, a lane's first elements stay in registers between the
// inner product and the update. Whole warps skip those that a column has become too short for.
template <bool Measure, int Lanes = 0, class T, bool Spills>
__device__ void reflect(const Team<T, Spills>& team, Size size, int k, Real<T> norm_squared) {
  if (k + 1 + team.first_group_of_warp >= size.columns) return;
  constexpr int held_count = Lanes == 0 ? 0 : held_rows<T>(Spills);
  constexpr int block_size = Spills ? 8 : 4;
  constexpr int in_flight = sizeof(T) == 16 ? 2 : 4;
  const int lanes = Lanes == 0 ? team.lanes : Lanes;
  const int below = size.rows - k - 1;
  const T* v = team.column(k) + k + 1 + team.lane;
  const Reflector<T> h(team.column(k)[k], norm_squared);

  team.for_each_column(k + 1, size.columns, [&](int j, bool present) {
    T* a = team.column(j) + k + 1 + team.lane;
    const int end = present ? below - team.lane : 0;
    const auto for_each_held = [&](const auto& body) {
#pragma unroll
      for (int block = 0; block < held_count; block += block_size) {
        if (block * lanes >= below) break;
#pragma unroll
        for (int n = block; n < block + block_size; ++n) {
          if (n * lanes < end) body(n, n * lanes);
        }
      }
    };
    const T rest = sum_in_runs<T>(held_count * lanes, end, lanes, [&](int from, int to) {
      T sum{};
#pragma unroll 4
      for (int i = from; i < to; i += lanes) sum = multiply_add(conjugate(v[i]), a[i], sum);
      return sum;
    });
    T held[held_count + 1];
#pragma unroll
    for (int n = 0; n < held_count; ++n) held[n] = n * lanes < end ? a[n * lanes] : T{};
    const bool has_top = present && team.lane == 0;
    const T top = has_top ? a[-1] : T{};

    T dots[2] = {conjugate(h.head) * top, rest};
    for_each_held(
        [&](int n, int i) { dots[n % 2] = multiply_add(conjugate(v[i]), held[n], dots[n % 2]); });
    const T factor = group_sum(dots[0] + dots[1], lanes) * -h.tau;

    Real<T> remainders[2] = {};
    for_each_held([&](int n, int i) {
      held[n] = multiply_add(factor, v[i], held[n]);
      if constexpr (Measure) remainders[n % 2] = add_square(held[n], remainders[n % 2]);
    });
    for_each_held([&](int n, int i) { a[i] = held[n]; });
    remainders[0] += sum_in_runs<Real<T>>(held_count * lanes, end, lanes, [&](int from, int to) {
      Real<T> sum = 0;
      for (; from < to; from += in_flight * lanes) {
        T updated[in_flight];
#pragma unroll
        for (int n = 0, i = from; n < in_flight; ++n, i += lanes) {
          updated[n] = i < to ? multiply_add(factor, v[i], a[i]) : T{};
        }
#pragma unroll
        for (int n = 0, i = from; n < in_flight; ++n, i += lanes) {
          if (i < to) a[i] = updated[n];
          sum = add_square(updated[n], sum);
        }
      }
      return sum;
    });
    if (has_top) a[-1] = multiply_add(factor, h.head, top);
    if constexpr (Measure) {
      const Real<T> remainder = group_sum(remainders[0] + remainders[1], lanes);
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
template <int Lanes, class T, bool Spills>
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
    reflect<true, Lanes>(team, size, k, norm_squared);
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

}  // namespace reprise::gpu::svd_kernels
