// exp(-iA), for A with the given coefficients.
#pragma once

#include <Eigen/Dense>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/spin/field.hpp"

namespace reprise::spin {

template <int Levels>
using Matrix = Eigen::Matrix<Complex, Levels, Levels>;

template <int Levels>
Matrix<Levels> matrix_of(const Field& a) {
  const auto [x, y, z, q, u1, u2, v1, v2] = a;
  if constexpr (Levels == 2) {
    return Matrix<2>{{z / 2, Complex(x, -y) / 2.0}, {Complex(x, y) / 2.0, -z / 2}};
  } else {
    const Complex upper = Complex(x + v1, y + v2) / std::numbers::sqrt2;
    const Complex lower = Complex(x - v1, y - v2) / std::numbers::sqrt2;
    return Matrix<3>{{z + q / 3, conj(upper), Complex(u1, -u2)},
                     {upper, -2 * q / 3, conj(lower)},
                     {Complex(u1, u2), lower, -z + q / 3}};
  }
}

// With three terms the spin only turns, whatever its size.
inline Eigen::Quaterniond rotation(const Field& a) {
  const double angle = std::sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
  const double sine = std::sin(angle / 2);
  const double cosine = std::cos(angle / 2);
  const double scale = angle == 0 ? 0 : sine / angle;
  return {cosine, scale * a[0], scale * a[1], scale * a[2]};
}

// Spin-1's matrix is the symmetric square of spin-1/2's.
template <int Levels>
Matrix<Levels> matrix_of(const Eigen::Quaterniond& turn) {
  const Complex a(turn.w(), -turn.z());
  const Complex b(turn.y(), -turn.x());
  if constexpr (Levels == 2) {
    return Matrix<2>{{a, -conj(b)}, {b, conj(a)}};
  } else {
    constexpr double root = std::numbers::sqrt2;
    return Matrix<3>{{a * a, -root * a * conj(b), conj(b * b)},
                     {root * a * b, norm(a) - norm(b), -root * conj(a * b)},
                     {b * b, root * conj(a) * b, conj(a * a)}};
  }
}

// By Cayley and Hamilton, A^3 = c1 A + c0, so Taylor's series needs only three numbers.
inline Matrix<3> series(const Field& field) {
  Matrix<3> a = matrix_of<3>(field);
  const double norm = a.norm();
  const int squarings = norm > 0.25 ? std::min(std::ilogb(norm), 60) + 3 : 0;
  a *= std::ldexp(1.0, -squarings);
  const Matrix<3> square = a * a;
  const double c1 = square.trace().real() / 2;
  const double c0 = a.determinant().real();
  std::array<Complex, 3> f{1};
  for (int k = norm < 0x1p-7 ? 6 : 12; k > 0; --k) {
    const auto scaled = [k](Complex z) { return Complex(z.imag(), -z.real()) * (1.0 / k); };
    f = {1.0 + scaled(f[2] * c0), scaled(f[0] + f[2] * c1), scaled(f[1])};
  }
  Matrix<3> result = f[0] * Matrix<3>::Identity() + f[1] * a + f[2] * square;
  for (int i = 0; i < squarings; ++i) result = result * result;
  return result;
}

// The paper's: a symmetric product of exactly known parts of A / 2^24, squared 24 times. Only each
// matrix's difference from the identity is kept, which would otherwise be lost to rounding.
template <int Levels>
Matrix<Levels> lie_trotter(const Field& a, int terms) {
  constexpr int squarings = 24;
  constexpr double share = 1.0 / (1 << squarings);
  // For the pair of coefficients from `first`. Its matrix P has P^3 = r^2 P.
  const auto pair = [&](int first, double scale) -> Matrix<Levels> {
    Field part{};
    part[first] = a[first] * scale;
    part[first + 1] = a[first + 1] * scale;
    const double r = std::hypot(part[first], part[first + 1]) * (Levels - 1) / 2;
    if (r == 0) return Matrix<Levels>::Zero();
    const Matrix<Levels> unit = matrix_of<Levels>(part) / r;
    return Complex(0, -std::sin(r)) * unit - 2 * std::pow(std::sin(r / 2), 2) * (unit * unit);
  };
  Matrix<Levels> residual = pair(0, share);
  for (int first = 4; first < terms; first += 2) {
    const Matrix<Levels> outer = pair(first, share / 2);
    residual = outer + residual + outer * residual;
    residual = outer + residual + residual * outer;
  }
  const Eigen::Vector<Complex, Levels> phases =
      matrix_of<Levels>(Field{0, 0, a[2] * share / 2, a[3] * share / 2}).diagonal();
  const auto halves =
      phases.unaryExpr([](Complex phase) { return std::polar(1.0, -phase.real()); }).eval();
  residual = halves.asDiagonal() * residual * halves.asDiagonal();
  residual.diagonal() +=
      halves.unaryExpr([](Complex half) { return half * Complex(0, 2 * half.imag()); });

  for (int i = 0; i < squarings; ++i) residual = 2 * residual + residual * residual;
  return residual + Matrix<Levels>::Identity();
}

}  // namespace reprise::spin
