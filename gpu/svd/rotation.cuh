// The plane rotation that makes two columns orthogonal, and the order in which pairs meet.
#pragma once

#include "gpu/svd/job.cuh"

namespace reprise::gpu::svd_kernels {

// Columns x and y with a = |x|^2, b = |y|^2 and g = x^H y.
template <class T>
struct Pair {
  Real<T> a;
  Real<T> b;
  T g;

  __device__ bool cosine_exceeds(Real<T> limit_squared) const {
    return squared(g) > limit_squared * (a * b) && min(a, b) >= zero_below_squared<T>;
  }
};

// (x, y) <- (c x - conj(s) y, s x + c y), which moves `shift` from |x|^2 to |y|^2.
template <class T>
struct Rotation {
  Real<T> c = 1;
  T s = {};
  Real<T> shift = 0;

  __device__ void apply(T& x, T& y) const {
    const T new_x = multiply_add(-conjugate(s), y, x * c);
    y = multiply_add(s, x, y * c);
    x = new_x;
  }
};

// From tan 2t = 2 |g| / (b - a) by the half-angle formulas: two reciprocal roots and no division.
template <class T>
__device__ Rotation<T> rotation_for(const Pair<T>& pair) {
  using R = Real<T>;
  const R half_gap = (pair.b - pair.a) / 2;
  const R inverse_radius = inverse_root(add_square(half_gap, squared(pair.g)));
  const R c_squared = fma(fabs(half_gap), inverse_radius / 2, R{0.5});
  const R inverse_c = inverse_root(c_squared);
  const R s_over_g = copysign(inverse_radius / 2 * inverse_c, half_gap);
  return {c_squared * inverse_c, pair.g * s_over_g, squared(pair.g) * s_over_g * inverse_c};
}

struct Match {
  int first;
  int second;
};

// Round robin: in `players` - 1 rounds, each of an even number of players meets every other.
__device__ inline Match round_robin(int players, int round, int table) {
  const int circle = players - 1;
  const int ahead = round + table;
  const int behind = round - table;
  const int one = ahead >= circle ? ahead - circle : ahead;
  const int other = table == 0 ? circle : behind < 0 ? behind + circle : behind;
  return {one, other};
}

}  // namespace reprise::gpu::svd_kernels
