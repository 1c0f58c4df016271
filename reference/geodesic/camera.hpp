// Where a camera is, how it moves and where it looks. Angles are in degrees.
#pragma once

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::geodesic {

// r, theta and phi.
struct Place {
  Vec position() const;
  // The vector that has these parts along r, theta and phi there.
  Vec vector_of(Vec parts) const;

  double distance = 30;
  double inclination = 80;
  double azimuth = 0;
};

enum class Observer {
  zamo,      // With no angular momentum.
  at_rest,   // Against infinity.
  orbiting,  // On a prograde circle, which must lie beyond the photon orbit.
  falling,   // From rest at infinity.
  moving
};

struct CameraOptions {
  Place place;  // At t = 0, and outside the horizon.
  Observer observer = Observer::zamo;
  Vec velocity;  // Of a moving observer: along r, theta and phi, as the ZAMO measures it.
  double yaw = 0;
  double pitch = 0;
  double roll = 0;
  bool parallel_rays = false;
  double fov = 70;    // From left to right, of a pinhole.
  double span = 110;  // The width of a plane of parallel rays.
  double aspect = 1;  // The picture's height over its width.
};

// Where no such observer can exist, the camera's speed is not below 1.
Camera place_camera(const Metric& metric, const CameraOptions& options, double time);

}  // namespace reprise::geodesic
