#pragma once

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::geodesic {

// The frame of the zero-angular-momentum observer at one place.
struct LocalFrame {
  LocalFrame(const Metric& metric, Vec position);

  // A particle whose energy and momentum this observer measures.
  Particle particle(double t, double local_energy, Vec momentum) const;
  double energy_of(const Particle& particle) const {
    return (particle.energy - dragging * particle.j.z) / lapse;
  }
  Vec momentum_of(const Particle& particle) const;
  // The proper length of a small step in x.
  Vec proper(Vec step) const;
  // The velocity of one who circles the axis at this dphi/dt.
  Vec velocity_of_circling(double rate) const;

  double r, sin;
  Vec n, e_theta, e_phi;
  double lapse, dragging;
  double radial_scale, polar_scale, axial_scale;  // Proper length for a unit of r, theta and phi.
};

// The photon that arrives at a pixel with unit energy.
Particle photon_at(const Metric& metric, const Scene& scene, const Camera* cameras,
                   std::int64_t pixel);

}  // namespace reprise::geodesic
