#pragma once

#include "reference/geodesic/metrics/metric.hpp"

namespace reprise::geodesic {

struct Schwarzschild {
  static constexpr const char* name = "schwarzschild";

  void each_parameter(auto /*visit*/) {}
  double horizon() const { return 2; }

  template <class T>
  constexpr InverseMetric<T> inverse(T r, T /*cos*/, T sin2) const {
    const T u = 1 / r;
    const T f = 1 - 2 * u;
    return {.tt = -1 / f, .t_phi = {}, .phi_phi = u * u / sin2, .rr = f, .theta_theta = u * u};
  }
};

}  // namespace reprise::geodesic
