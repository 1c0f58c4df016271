#pragma once

#include <cmath>

#include "reference/geodesic/metrics/metric.hpp"

namespace reprise::geodesic {

// In Boyer-Lindquist coordinates.
struct Kerr {
  static constexpr const char* name = "kerr";
  double spin = 0.9;

  void each_parameter(auto visit) { visit(spin, spin_parameter); }
  double horizon() const { return 1 + std::sqrt(1 - spin * spin); }

  template <class T>
  constexpr InverseMetric<T> inverse(T r, T cos, T sin2) const {
    const double a2 = spin * spin;
    const T ring = r * r + a2;
    const T delta = ring - 2 * r;
    const T over_both = 1 / ((r * r + a2 * (cos * cos)) * delta);
    const T over_sigma = delta * over_both;
    return {.tt = (a2 * (delta * sin2) - ring * ring) * over_both,
            .t_phi = -2 * spin * (r * over_both),
            .phi_phi = over_sigma / sin2 - a2 * over_both,
            .rr = delta * over_sigma,
            .theta_theta = over_sigma};
  }
};

}  // namespace reprise::geodesic
