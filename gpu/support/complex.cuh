// Complex numbers for kernels, and functions that take them and real numbers alike. The library's
// own type checks every product for NaN.
#pragma once

#include <complex>

#include "reference/support/scalar.hpp"

namespace reprise {
namespace gpu {

template <class R>
struct alignas(2 * sizeof(R)) Complex {
  R re;
  R im;

  friend __device__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend __device__ Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend __device__ Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  friend __device__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

}  // namespace gpu

template <class R>
struct RealOf<gpu::Complex<R>> {
  using Type = R;
};

namespace gpu {

// The type that kernels use for a host type with the same bits.
template <class T>
using OnDevice = std::conditional_t<is_complex_v<T>, Complex<Real<T>>, T>;

template <class T>
__device__ T from_real(Real<T> value) {
  if constexpr (is_complex_v<T>) {
    return {value, 0};
  } else {
    return value;
  }
}

template <class R>
__device__ R real_part(R a) {
  return a;
}
template <class R>
__device__ R real_part(Complex<R> a) {
  return a.re;
}

template <class R>
__device__ R conjugate(R a) {
  return a;
}
template <class R>
__device__ Complex<R> conjugate(Complex<R> a) {
  return {a.re, -a.im};
}

// total + |a|^2
template <class R>
__device__ R add_square(R a, R total) {
  return fma(a, a, total);
}
template <class R>
__device__ R add_square(Complex<R> a, R total) {
  return fma(a.re, a.re, fma(a.im, a.im, total));
}

template <class T>
__device__ Real<T> squared(T a) {
  return add_square(a, Real<T>{});
}

// a b + c
template <class R>
__device__ R multiply_add(R a, R b, R c) {
  return fma(a, b, c);
}
template <class R>
__device__ Complex<R> multiply_add(Complex<R> a, Complex<R> b, Complex<R> c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

// The value of the lane whose index differs by `mask`. The whole warp must call it.
template <class R>
__device__ R exchange(R value, int mask) {
  return __shfl_xor_sync(0xffffffffU, value, mask);
}
template <class R>
__device__ Complex<R> exchange(Complex<R> value, int mask) {
  return {exchange(value.re, mask), exchange(value.im, mask)};
}

// Every lane gets the sum over its aligned group of `lanes`, a power of two.
template <class T>
__device__ T group_sum(T value, int lanes) {
  for (int mask = lanes / 2; mask > 0; mask /= 2) value = value + exchange(value, mask);
  return value;
}

}  // namespace gpu
}  // namespace reprise
