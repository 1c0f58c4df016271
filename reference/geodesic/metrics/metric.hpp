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

}  // namespace reprise::geodesic
