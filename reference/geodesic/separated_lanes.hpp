// The series of separated_path.hpp, with a ray in each lane.
#pragma once

#include <array>

#include "reference/geodesic/lanes.hpp"
#include "reference/geodesic/metrics/kerr_newman.hpp"

namespace reprise::geodesic::lanes {

// They are like a path of follow.hpp, and can `start` a lane anew.
class SeparatedPaths {
 public:
  // t is followed until a ray climbs past `timed_within`, which is 0 for not at all.
  SeparatedPaths(const KerrNewman& hole, double tolerance, double timed_within)
      : a_(hole.spin),
        q2_(hole.charge * hole.charge),
        d_square_(a_ * a_ + q2_),
        over_tolerance_(1 / tolerance),
        timed_within_(timed_within) {}

  void start(int lane, const Particle& photon) {
    const double u = 1 / photon.r;
    const double ae2 = a_ * a_ * photon.energy * photon.energy;
    const double b = dot(photon.j, photon.j) - ae2 * photon.n.z * photon.n.z;
    const double frequency = std::sqrt(b + 2 * ae2 + photon.energy * photon.energy);
    e_[lane] = photon.energy;
    l_[lane] = photon.j.z;
    b_[lane] = b;
    frequency_[lane] = frequency;
    over_u_scale_[lane] = std::min(photon.r, frequency / std::abs(photon.energy));
    now_.u[lane] = u;
    now_.du[lane] = d_of(u) * photon.p_r;
    now_.n.set(lane, photon.n);
    now_.dn.set(lane, cross(photon.n, photon.j));
    now_.psi[lane] = 0;
    now_.t[lane] = photon.t;
  }

  Real propose(Real longest_delay) {
    expand_radius();
    expand_direction();
    const auto last_terms = [&](const Series& c) {
      return max(abs(c[order]), 0.25 * frequency_ * abs(c[order - 1]));
    };
    const Real cube = frequency_ * frequency_ * frequency_;
    const Real circle = (cube * cube) * (cube * cube) * (1 / factorial(order));
    const Real size =
        max(max(circle, last_terms(u_) * over_u_scale_), max(last_terms(psi_), last_terms(m_)));
    if (timed_within_ == 0) return length_for(size);
    const Mask is_timed = falls() | (now_.u * timed_within_ >= 1);
    expand_time(is_timed);
    const Real length = length_for(max(size, 0.25 * last_terms(t_)));
    return is_timed ? min(length, longest_delay / abs(t_[1])) : length;
  }

  Photons at(Real s) const { return photons_of(state_at(s)); }
  Sloped u_at(Real s) const { return {value(u_, s), slope(u_, s)}; }
  Sloped cos_at(Real s) const { return {value(m_, s), slope(m_, s)}; }
  void advance(Real s) { now_ = state_at(s); }

  Photons photons() const { return photons_of(now_); }
  Real u() const { return now_.u; }
  Real cos() const { return now_.n.z; }
  Real dragged() const { return now_.psi; }
  Mask falls() const { return now_.du > 0; }

 private:
  static constexpr int order = 12;
  using Series = std::array<Real, order + 1>;

  struct State {
    Real u{}, du{};
    Vecs n, dn;
    Real psi{}, t{};
  };

  [[gnu::always_inline]] static Real value(const Series& c, Real s) {
    return polynomial<order + 1>(s, [&](int k) { return c[k]; });
  }
  [[gnu::always_inline]] static Real slope(const Series& c, Real s) {
    return polynomial<order>(s, [&](int k) { return (k + 1.0) * c[k + 1]; });
  }
  // Term k of a b, but for a's terms beyond `last`. The newest term of a comes last in the sum.
  [[gnu::always_inline]] static Real product(const Series& a, const Series& b, int k, int last) {
    Real sum = a[0] * b[k];
#pragma GCC unroll order
    for (int i = 1; i <= last; ++i) sum += a[i] * b[k - i];
    return sum;
  }
  [[gnu::always_inline]] static Real square(const Series& a, int k) {
    if (k == 0) return a[0] * a[0];
    const Real half = product(a, a, k, (k - 1) / 2);
    return k % 2 == 0 ? 2 * half + a[k / 2] * a[k / 2] : 2 * half;
  }
  [[gnu::always_inline]] static Series quotient(const Series& top, const Series& bottom) {
    const Real reciprocal = 1 / bottom[0];
    Series result;
    result[0] = top[0] * reciprocal;
#pragma GCC unroll order
    for (int k = 1; k < order; ++k)
      result[k] = (top[k] - product(result, bottom, k, k - 1)) * reciprocal;
    result[order] = Real{};
    return result;
  }
  static constexpr double twice_integrated(int k) { return 1.0 / ((k + 1) * (k + 2)); }

  template <class Number>
  Number d_of(Number u) const {
    return 1 - 2 * u + d_square_ * u * u;
  }
  Real length_for(Real size) const { return rough_power(size * over_tolerance_, -1.0 / order); }

  void expand_radius() {
    const double a = a_;
    const Real ae2 = a * a * e_ * e_;
    const Real linear = ae2 - b_;
    const Real big_k = b_ - 2 * a * e_ * l_ + ae2;
    const Real quadratic = 3 * big_k;
    const Real cubic = -2 * a * a * (b_ - l_ * l_) - 2 * q2_ * big_k;
    const Real a_n_slope = a * a * l_ + a * q2_ * e_;
    const Real twice_ae = 2 * a * e_;
    Series dragging;
    u_[0] = now_.u;
    u_[1] = now_.du;
#pragma GCC unroll order
    for (int k = 0; k < order; ++k) {
      u2_[k] = square(u_, k);
      d_[k] = d_square_ * u2_[k] - 2 * u_[k];
      dragging[k] = a_n_slope * u2_[k] - twice_ae * u_[k];
      if (k + 2 > order) break;
      u_[k + 2] = twice_integrated(k) *
                  (linear * u_[k] + quadratic * u2_[k] + cubic * product(u2_, u_, k, k));
    }
    d_[0] += 1;
    const Series turning = quotient(dragging, d_);
    psi_[0] = now_.psi;
#pragma GCC unroll order
    for (int k = 0; k < order; ++k) psi_[k + 1] = turning[k] * (1.0 / (k + 1));
  }

  void expand_direction() {
    const Real ae2 = a_ * a_ * e_ * e_;
    Series pull;
    x_[0] = now_.n.x;
    y_[0] = now_.n.y;
    m_[0] = now_.n.z;
    x_[1] = now_.dn.x;
    y_[1] = now_.dn.y;
    m_[1] = now_.dn.z;
#pragma GCC unroll order
    for (int k = 0; k + 2 <= order; ++k) {
      pull[k] = -2 * ae2 * square(m_, k);
      if (k == 0) pull[k] -= b_;
      x_[k + 2] = twice_integrated(k) * product(pull, x_, k, k);
      y_[k + 2] = twice_integrated(k) * product(pull, y_, k, k);
      m_[k + 2] = twice_integrated(k) * (product(pull, m_, k, k) + ae2 * m_[k]);
    }
  }

  void expand_time(Mask is_timed) {
    const Real n_slope = a_ * l_ + q2_ * e_;
    const Real linear = -(n_slope + q2_ * e_);
    const Real quadratic = q2_ / 2 * n_slope;
    Series top;  // (1 - q^2 u / 2) N.
    top[0] = linear * u_[0] + 2 * e_ + quadratic * u2_[0];
#pragma GCC unroll order
    for (int k = 1; k < order; ++k) top[k] = linear * u_[k] + quadratic * u2_[k];
    const Series r = quotient({all(1)}, u_);
    const Series near_horizon = quotient(top, d_);
    t_[0] = now_.t;
#pragma GCC unroll order
    for (int k = 0; k < order; ++k) {
      Real flat = square(r, k) + 2 * r[k] + a_ * a_ * square(m_, k);
      if (k == 0) flat -= q2_;
      t_[k + 1] = is_timed ? (e_ * flat + 2 * near_horizon[k]) * (-1.0 / (k + 1)) : Real{};
    }
  }

  [[gnu::always_inline]] State state_at(Real s) const {
    return {.u = value(u_, s),
            .du = slope(u_, s),
            .n = {value(x_, s), value(y_, s), value(m_, s)},
            .dn = {slope(x_, s), slope(y_, s), slope(m_, s)},
            .psi = value(psi_, s),
            .t = timed_within_ == 0 ? now_.t : value(t_, s)};
  }

  Photons photons_of(const State& state) const {
    const Turn turn = turn_by(state.psi);
    const auto turned = [&](const Vecs& v) {
      return Vecs{turn.cos * v.x - turn.sin * v.y, turn.sin * v.x + turn.cos * v.y, v.z};
    };
    return {.t = state.t,
            .r = 1 / state.u,
            .p_r = state.du / d_of(state.u),
            .n = turned(state.n),
            .j = turned(cross(state.dn, state.n)),
            .energy = e_};
  }

  Real e_{}, l_{}, b_{};
  Real frequency_{};  // Of the fastest oscillation.
  Real over_u_scale_{};
  State now_;
  Series u_{}, u2_{}, d_{}, x_{}, y_{}, m_{}, psi_{}, t_{};
  double a_, q2_;
  double d_square_;  // Of u^2 in D.
  double over_tolerance_;
  double timed_within_;
};

}  // namespace reprise::geodesic::lanes
