// What a metric gives. Its file defines the problem, so the CPU and the GPU both read it.
//
// Coordinates are (t, r, theta, phi), with G = c = M = 1 and the signature -+++. The spacetime is
// stationary, symmetric about its axis and its equator, and flat at infinity.
#pragma once

namespace reprise::geodesic {

// g^mn. T is a plain or a dual number.
template <class T>
struct InverseMetric {
  T tt, t_phi, phi_phi, rr, theta_theta;
};

struct MetricParameter {
  const char* name;
  double min;
  double max;
  const char* help;
};

inline constexpr MetricParameter spin_parameter{"spin", -1, 1,
                                                "a / M. Below 0, the disc is retrograde"};
inline constexpr MetricParameter charge_parameter{"charge", -1, 1,
                                                  "Q / M, with spin^2 + charge^2 at most 1"};

}  // namespace reprise::geodesic
