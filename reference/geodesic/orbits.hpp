// Orbits in the equatorial plane, found from g^mn alone.
#pragma once

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::geodesic {

// Prograde is towards greater phi, whatever the sign of the spin.
enum Sense { retrograde = -1, prograde = 1 };

// Of a unit mass. Inside the photon orbit, the energy is NaN.
struct CircularOrbit {
  double impact;  // L / E.
  double energy;
  double dilation;  // dt/dtau.
  double rate;      // dphi/dt.
};

CircularOrbit circular_orbit(const Metric& metric, double r, Sense sense);

// An extremal hole that spins fast has orbits down to its horizon, where a ray would circle without
// end. So no orbit is taken to be lower than this.
inline constexpr double least_height = 0.002;

// It throws std::invalid_argument for a naked singularity, and so does all below.
double horizon(const Metric& metric);
double photon_orbit(const Metric& metric, Sense sense);
// Whether that is held at `least_height`.
bool orbits_reach_horizon(const Metric& metric, Sense sense);
// No light that falls inside this radius comes back.
double innermost_photon_orbit(const Metric& metric);
double innermost_stable_orbit(const Metric& metric, Sense sense);
// Light with a smaller impact parameter of this sign is captured.
double critical_impact(const Metric& metric, Sense sense);

// The integral of dphi/dr in extended precision, which traces no ray.
Deflection deflection_by_quadrature(const Metric& metric, double impact);

}  // namespace reprise::geodesic
