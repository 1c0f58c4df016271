#pragma once

#include <algorithm>
#include <cmath>

#include "reference/geodesic/metrics/metric.hpp"

namespace reprise::geodesic {

// In Boyer-Lindquist coordinates.
struct KerrNewman {
  static constexpr const char* name = "kerr-newman";
  double spin = 0.6;
  double charge = 0.6;

  void each_parameter(auto visit) {
    visit(spin, spin_parameter);
    visit(charge, charge_parameter);
  }
  // NaN for a naked singularity. Rounding does not make one of 0.6 and 0.8.
  double horizon() const {
    const double room = 1 - spin * spin - charge * charge;
    return 1 + std::sqrt(room > -1e-15 ? std::max(room, 0.0) : room);
  }

  template <class T>
  constexpr InverseMetric<T> inverse(T r, T cos, T sin2) const {
    const double a2 = spin * spin;
    const T ring = r * r + a2;
    const T source = 2 * r - charge * charge;
    const T delta = ring - source;
    const T over_both = 1 / ((r * r + a2 * (cos * cos)) * delta);
    const T over_sigma = delta * over_both;
    return {.tt = (a2 * (delta * sin2) - ring * ring) * over_both,
            .t_phi = -spin * (source * over_both),
            .phi_phi = over_sigma / sin2 - a2 * over_both,
            .rr = delta * over_sigma,
            .theta_theta = over_sigma};
  }
};

}  // namespace reprise::geodesic
