// A ray of Kerr and Newman's metric, traced into the past by Taylor series in Mino's time.
//
// With the spin a, the charge q and Carter's constant C, let u = 1 / r, m = cos theta, B = C + L^2,
// K = B - 2aEL + a^2 E^2, D = 1 - 2u + (a^2 + q^2) u^2 and N = 2E - (aL + q^2 E) u. Then
//   u'' = (a^2 E^2 - B) u + 3K u^2 - 2 (a^2 C + q^2 K) u^3
//   n'' = -(B + 2 a^2 E^2 m^2) n + (0, 0, a^2 E^2 m), in axes that turn about z by
//   psi' = -a u N / D
//   t' = -E (r^2 + 2r + a^2 m^2 - q^2) - (2 - q^2 u) N / D
#pragma once

#include <algorithm>
#include <array>

#include "reference/geodesic/hamiltonian.hpp"

namespace reprise::geodesic {

// See follow.hpp for what a path does.
class SeparatedPath {
 public:
  // t is followed until the ray climbs past `timed_within`, which is 0 for not at all.
  SeparatedPath(const KerrNewman& hole, double tolerance, double timed_within,
                const Particle& photon)
      : a_(hole.spin),
        q2_(hole.charge * hole.charge),
        d_square_(a_ * a_ + q2_),
        e_(photon.energy),
        l_(photon.j.z),
        n_slope_(a_ * l_ + q2_ * e_),
        ae2_(a_ * a_ * e_ * e_),
        b_(dot(photon.j, photon.j) - ae2_ * photon.n.z * photon.n.z),
        frequency_(std::sqrt(b_ + 2 * ae2_ + e_ * e_)),
        u_scale_(std::max(1 / photon.r, std::abs(e_) / frequency_)),
        tolerance_(tolerance),
        timed_within_(timed_within),
        now_{.u = 1 / photon.r,
             .du = d_of(1 / photon.r) * photon.p_r,
             .n = photon.n,
             .dn = cross(photon.n, photon.j),
             .t = photon.t} {
    for (int k = 1; k <= order; ++k) last_term_of_a_circle_ *= frequency_ / k;
  }

  double propose(double longest_delay) {
    expand_radius();
    expand_direction();
    const auto last_terms = [&](const Series& c) {
      return std::max(std::abs(c[order]), frequency_ / 4 * std::abs(c[order - 1]));
    };
    double size = std::max(
        {last_term_of_a_circle_, last_terms(u_) / u_scale_, last_terms(psi_), last_terms(m_)});
    t_ = {now_.t};
    if (timed_within_ == 0 || (!falls() && now_.u * timed_within_ < 1))
      return std::pow(tolerance_ / size, 1.0 / order);
    expand_time();
    size = std::max(size, last_terms(t_) / 4);
    return std::min(std::pow(tolerance_ / size, 1.0 / order), longest_delay / std::abs(t_[1]));
  }

  Particle at(double s) const { return photon_of(state_at(s)); }
  double u_at(double s) const { return value(u_, s); }
  double cos_at(double s) const { return value(m_, s); }
  void advance(double s) { now_ = state_at(s); }

  Particle photon() const { return photon_of(now_); }
  double u() const { return now_.u; }
  double cos() const { return now_.n.z; }
  double dragged() const { return now_.psi; }
  bool falls() const { return now_.du > 0; }
  // It needs no short cut to infinity, which is u = 0.
  bool is_far() const { return false; }

 private:
  static constexpr int order = 12;
  using Series = std::array<double, order + 1>;

  struct State {
    double u = 0, du = 0;
    Vec n, dn;
    double psi = 0, t = 0;
  };

  static double value(const Series& c, double s) {
    double sum = c[order];
    for (int k = order - 1; k >= 0; --k) sum = sum * s + c[k];
    return sum;
  }
  static double slope(const Series& c, double s) {
    double sum = order * c[order];
    for (int k = order - 1; k >= 1; --k) sum = sum * s + k * c[k];
    return sum;
  }
  // Term k of a b.
  static double product(const Series& a, const Series& b, int k) {
    double sum = 0;
#pragma GCC unroll order
    for (int i = 0; i <= k; ++i) sum += a[i] * b[k - i];
    return sum;
  }
  static Series quotient(const Series& top, const Series& bottom) {
    Series result{};
    const double reciprocal = 1 / bottom[0];
#pragma GCC unroll order
    for (int k = 0; k < order; ++k) result[k] = (top[k] - product(result, bottom, k)) * reciprocal;
    return result;
  }
  // From term k of f'' to term k + 2 of f.
  static constexpr double twice_integrated(int k) { return 1.0 / ((k + 1) * (k + 2)); }

  double d_of(double u) const { return 1 - 2 * u + d_square_ * u * u; }

  void expand_radius() {
    const double big_k = b_ - 2 * a_ * e_ * l_ + ae2_;
    const double quadratic = 3 * big_k;
    const double cubic = -2 * a_ * a_ * (b_ - l_ * l_) - 2 * q2_ * big_k;
    Series u{now_.u, now_.du}, u2{}, d{}, dragging{};
#pragma GCC unroll order
    for (int k = 0; k < order; ++k) {
      u2[k] = product(u, u, k);
      d[k] = (k == 0 ? 1 : 0) - 2 * u[k] + d_square_ * u2[k];
      dragging[k] = a_ * (n_slope_ * u2[k] - 2 * e_ * u[k]);
      if (k + 2 > order) break;
      u[k + 2] = twice_integrated(k) *
                 ((ae2_ - b_) * u[k] + quadratic * u2[k] + cubic * product(u, u2, k));
    }
    const Series turning = quotient(dragging, d);
    psi_[0] = now_.psi;
    for (int k = 0; k < order; ++k) psi_[k + 1] = turning[k] / (k + 1);
    u_ = u;
    u2_ = u2;
    d_ = d;
  }

  void expand_direction() {
    Series x{now_.n.x, now_.dn.x}, y{now_.n.y, now_.dn.y}, m{now_.n.z, now_.dn.z}, pull{};
#pragma GCC unroll order
    for (int k = 0; k + 2 <= order; ++k) {
      pull[k] = (k == 0 ? -b_ : 0) - 2 * ae2_ * product(m, m, k);
      x[k + 2] = twice_integrated(k) * product(x, pull, k);
      y[k + 2] = twice_integrated(k) * product(y, pull, k);
      m[k + 2] = twice_integrated(k) * (product(m, pull, k) + ae2_ * m[k]);
    }
    x_ = x;
    y_ = y;
    m_ = m;
  }

  void expand_time() {
    Series top{};  // (1 - q^2 u / 2) N.
    for (int k = 0; k < order; ++k)
      top[k] = (k == 0 ? 2 * e_ : 0) - (n_slope_ + q2_ * e_) * u_[k] + q2_ / 2 * n_slope_ * u2_[k];
    const Series r = quotient({1}, u_);
    const Series near_horizon = quotient(top, d_);
#pragma GCC unroll order
    for (int k = 0; k < order; ++k) {
      const double flat = product(r, r, k) + 2 * r[k] + a_ * a_ * product(m_, m_, k);
      t_[k + 1] = -(e_ * flat + 2 * near_horizon[k]) / (k + 1);
    }
    t_[1] += q2_ * e_;
  }

  State state_at(double s) const {
    return {.u = value(u_, s),
            .du = slope(u_, s),
            .n = {value(x_, s), value(y_, s), value(m_, s)},
            .dn = {slope(x_, s), slope(y_, s), slope(m_, s)},
            .psi = value(psi_, s),
            .t = value(t_, s)};
  }

  Particle photon_of(const State& state) const {
    const double cos = std::cos(state.psi);
    const double sin = std::sin(state.psi);
    const auto turned = [&](Vec v) {
      return Vec{cos * v.x - sin * v.y, sin * v.x + cos * v.y, v.z};
    };
    return {.t = state.t,
            .r = 1 / state.u,
            .p_r = state.du / d_of(state.u),
            .n = turned(state.n),
            .j = turned(cross(state.dn, state.n)),
            .energy = e_};
  }

  double a_, q2_;
  double d_square_;  // Of u^2 in D.
  double e_, l_;
  double n_slope_;  // Of -u in N.
  double ae2_, b_;
  double frequency_;  // Of the fastest oscillation.
  double u_scale_;
  double last_term_of_a_circle_ = 1;
  double tolerance_;
  double timed_within_;
  State now_;
  Series u_{}, u2_{}, d_{}, x_{}, y_{}, m_{}, psi_{}, t_{};
};

}  // namespace reprise::geodesic
