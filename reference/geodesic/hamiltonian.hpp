// Geodesics of any metric, from 2H = g^mn p_m p_n.
#pragma once

#include <algorithm>
#include <cmath>

#include "reference/geodesic/dual.hpp"
#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::geodesic {

inline double length(Vec a) {
  return std::sqrt(dot(a, a));
}

// Kept from 0, where the poles of g^phiphi and g^thth / sin^2 would not cancel to enough digits.
inline double sin2_of(Vec n) {
  return std::max(n.x * n.x + n.y * n.y, 1e-12);
}

inline InverseMetric<Dual> metric_at(const Metric& metric, double r, Vec n) {
  const auto evaluate = [&](const auto& given) {
    return given.inverse(Dual{r, 1, 0}, Dual{n.z, 0, 1}, Dual{sin2_of(n), 0, -2 * n.z});
  };
  return std::visit(evaluate, metric);
}

struct Flow {
  Particle rate;  // By the affine parameter.
  double hamiltonian = 0;
};

//   2H = g^tt E^2 - 2 g^tphi E L + g^rr p_r^2 + g^thth j^2 + excess L^2,
// where excess = g^phiphi - g^thth / sin^2 is finite on the axis.
inline Flow flow(const Metric& metric, const Particle& p) {
  const InverseMetric<Dual> g = metric_at(metric, p.r, p.n);
  const double e = p.energy;
  const double l = p.j.z;
  const Dual excess = g.phi_phi - g.theta_theta / Dual{sin2_of(p.n), 0, -2 * p.n.z};
  const Dual h = 0.5 * (e * e * g.tt - 2 * e * l * g.t_phi + p.p_r * p.p_r * g.rr +
                        dot(p.j, p.j) * g.theta_theta + l * l * excess);
  const Vec about_axis{0, 0, excess.value * l - g.t_phi.value * e};
  return {{.t = g.t_phi.value * l - g.tt.value * e,
           .r = g.rr.value * p.p_r,
           .p_r = -h.by_r,
           .n = cross(g.theta_theta.value * p.j + about_axis, p.n),
           .j = cross(about_axis, p.j) + h.by_cos * Vec{-p.n.y, p.n.x, 0}},
          h.value};
}

// The energy is conserved, and is the left side's.
inline Particle operator+(const Particle& a, const Particle& b) {
  return {a.t + b.t, a.r + b.r, a.p_r + b.p_r, a.n + b.n, a.j + b.j, a.energy};
}
inline Particle operator*(double scale, const Particle& a) {
  return {scale * a.t, scale * a.r, scale * a.p_r, scale * a.n, scale * a.j};
}

// The classical method, of order 4.
template <class Rate>
Particle runge_kutta(const Rate& rate, const Particle& y, const Particle& k1, double h) {
  const Particle k2 = rate(y + h / 2 * k1);
  const Particle k3 = rate(y + h / 2 * k2);
  const Particle k4 = rate(y + h * k3);
  return y + h / 6 * (k1 + 2 * (k2 + k3) + k4);
}

}  // namespace reprise::geodesic
