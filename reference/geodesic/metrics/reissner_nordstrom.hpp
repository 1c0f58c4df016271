#pragma once

#include <cmath>

#include "reference/geodesic/metrics/metric.hpp"

namespace reprise::geodesic {

struct ReissnerNordstrom {
  static constexpr const char* name = "reissner-nordstrom";
  double charge = 0.8;

  void each_parameter(auto visit) { visit(charge, charge_parameter); }
  double horizon() const { return 1 + std::sqrt(1 - charge * charge); }

  template <class T>
  constexpr InverseMetric<T> inverse(T r, T /*cos*/, T sin2) const {
    const T u = 1 / r;
    const T f = 1 - 2 * u + charge * charge * (u * u);
    return {.tt = -1 / f, .t_phi = {}, .phi_phi = u * u / sin2, .rr = f, .theta_theta = u * u};
  }
};

}  // namespace reprise::geodesic
