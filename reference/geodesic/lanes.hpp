// A number for each of several rays, in the widest vector that the compiler's target has.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "reference/geodesic/scene.hpp"

namespace reprise::geodesic::lanes {

inline constexpr int width = std::min(8, __BIGGEST_ALIGNMENT__ / 8);

using Real = double __attribute__((vector_size(8 * width)));
using Mask = decltype(Real{} < Real{});  // All bits are set where it holds.

inline Real all(double value) {
  return value - Real{};
}

// Bit 8 k is set where lane k holds.
inline std::uint64_t bits_of(Mask mask) {
  using Bytes = std::int8_t __attribute__((vector_size(width)));
  const auto bytes = __builtin_convertvector(mask, Bytes);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes, width);
  return bits & 0x0101010101010101;
}
inline bool any(Mask mask) {
  return bits_of(mask) != 0;
}
template <class Visit>
void for_each_lane(Mask mask, const Visit& visit) {
  static_assert(std::endian::native == std::endian::little);
  for (std::uint64_t bits = bits_of(mask); bits != 0; bits &= bits - 1)
    visit(std::countr_zero(bits) / 8);
}

inline Real min(Real a, Real b) {
  return b < a ? b : a;
}
inline Real max(Real a, Real b) {
  return a < b ? b : a;
}
inline Real abs(Real a) {
  return std::bit_cast<Real>(std::bit_cast<Mask>(a) & INT64_MAX);
}
inline Real sqrt(Real a) {
  Real root;
  for (int lane = 0; lane < width; ++lane) root[lane] = std::sqrt(a[lane]);
  return root;
}

// A sum with this is rounded to a whole number, which its last bits then hold.
inline constexpr double rounder = 0x1.8p52;

inline Real nearest_whole(Real a) {
  return (a + rounder) - rounder;
}

// The sum of coefficient(k) x^k, as two chains that the processor can overlap.
template <int terms, class Coefficient>
[[gnu::always_inline]] inline Real polynomial(Real x, const Coefficient& coefficient) {
  const Real square = x * x;
  Real sums[2]{};
#pragma GCC unroll 32
  for (int k = terms - 1; k >= 0; --k) {
    sums[k % 2] = k + 2 >= terms ? coefficient(k) - Real{} : sums[k % 2] * square + coefficient(k);
  }
  return sums[0] + x * sums[1];
}

constexpr double factorial(int n) {
  double product = 1;
#pragma GCC unroll 32
  for (int k = 2; k <= n; ++k) product *= k;
  return product;
}

// x^power to half a per cent, which is enough to choose a step. It needs x >= 0 and |power| < 1.
inline Real rough_power(Real x, double power) {
  constexpr double sag = 0.345;  // Of log2(1 + f) and 2^f from their chords, over f (1 - f).
  constexpr std::int64_t mantissa = (std::int64_t{1} << 52) - 1;
  const Mask bits = std::bit_cast<Mask>(x) & INT64_MAX;
  const Real exponent =
      std::bit_cast<Real>(bits >> 52 | std::bit_cast<std::int64_t>(rounder)) - (rounder + 1023);
  const Real f = std::bit_cast<Real>((bits & mantissa) | std::bit_cast<std::int64_t>(1.0)) - 1;
  const Real log = power * (exponent + f + sag * f * (1 - f));
  const Real whole = nearest_whole(log - 0.5);
  const Real g = log - whole;
  const Mask biased = std::bit_cast<Mask>(whole + (rounder + 1023)) & 0x7ff;
  return std::bit_cast<Real>(biased << 52) * (1 + g - sag * g * (1 - g));
}

struct Turn {
  Real cos, sin;
};

// By whole quarter turns, and Taylor series for the rest.
inline Turn turn_by(Real angle) {
  constexpr long double quarter = std::numbers::pi_v<long double> / 2;
  constexpr double head = static_cast<float>(quarter);  // Its multiples are exact.
  constexpr auto tail = static_cast<double>(quarter - head);
  const Real count = angle * (2 / std::numbers::pi) + rounder;
  const Real x = angle - (count - rounder) * head - (count - rounder) * tail;
  const Real cos = polynomial<9>(-x * x, [](int k) { return 1 / factorial(2 * k); });
  const Real sin = x * polynomial<9>(-x * x, [](int k) { return 1 / factorial(2 * k + 1); });
  const auto quarters = std::bit_cast<Mask>(count);
  const Real sign = (quarters & 2) != 0 ? all(-1) : all(1);
  const Mask is_odd = (quarters & 1) != 0;
  return {sign * (is_odd ? -sin : cos), sign * (is_odd ? cos : sin)};
}

// From the nearest multiple of 45 degrees, by Gregory's series.
inline Real atan2(Real y, Real x) {
  using std::numbers::pi;
  const Real low = min(abs(x), abs(y));
  const Real high = max(max(abs(x), abs(y)), all(std::numeric_limits<double>::min()));
  const Mask is_diagonal = low > (std::numbers::sqrt2 - 1) * high;
  const Real t = (is_diagonal ? low - high : low) / (is_diagonal ? low + high : high);
  Real angle = t * polynomial<20>(-t * t, [](int k) { return 1.0 / (2 * k + 1); });
  angle = is_diagonal ? angle + pi / 4 : angle;
  angle = abs(y) > abs(x) ? pi / 2 - angle : angle;
  angle = x < 0 ? pi - angle : angle;
  return std::bit_cast<Mask>(y) < 0 ? -angle : angle;
}

struct Vecs {
  Vec operator[](int lane) const { return {x[lane], y[lane], z[lane]}; }
  void set(int lane, Vec value) {
    x[lane] = value.x;
    y[lane] = value.y;
    z[lane] = value.z;
  }

  Real x{}, y{}, z{};
};

inline Vecs operator+(const Vecs& a, const Vecs& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Vecs operator-(const Vecs& a, const Vecs& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vecs operator*(const auto& scale, const Vecs& a) {
  return {scale * a.x, scale * a.y, scale * a.z};
}
inline Real dot(const Vecs& a, const Vecs& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline Vecs cross(const Vecs& a, const Vecs& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Real length(const Vecs& a) {
  return sqrt(dot(a, a));
}

struct Photons {
  Particle operator[](int lane) const {
    return {t[lane], r[lane], p_r[lane], n[lane], j[lane], energy[lane]};
  }

  Real t{}, r{}, p_r{};
  Vecs n, j;
  Real energy{};
};

// A quantity somewhere along a step, and its derivative there.
struct Sloped {
  Real value, slope;
};

}  // namespace reprise::geodesic::lanes
