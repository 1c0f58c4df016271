#include "reference/geodesic/camera.hpp"

#include <boost/math/special_functions/cos_pi.hpp>
#include <boost/math/special_functions/sin_pi.hpp>

#include <numbers>

#include "reference/geodesic/observer.hpp"
#include "reference/geodesic/orbits.hpp"

namespace reprise::geodesic {
namespace {

// Exact at right angles, so that a camera at 90 degrees lies in the disc's plane.
void turn(Vec& from, Vec& towards, double degrees) {
  const double cos = boost::math::cos_pi(degrees / 180);
  const double sin = boost::math::sin_pi(degrees / 180);
  const Vec turned = cos * from + sin * towards;
  towards = cos * towards - sin * from;
  from = turned;
}

struct Axes {
  explicit Axes(const Place& place) {
    turn(theta, phi, place.azimuth);
    turn(r, theta, place.inclination);
  }

  Vec r{0, 0, 1}, theta{1, 0, 0}, phi{0, 1, 0};
};

}  // namespace

Vec Place::position() const {
  return distance * Axes(*this).r;
}

Vec Place::vector_of(Vec parts) const {
  const Axes axes(*this);
  return parts.x * axes.r + parts.y * axes.theta + parts.z * axes.phi;
}

Camera place_camera(const Metric& metric, const CameraOptions& options, double time) {
  using enum Observer;
  const Observer observer = options.observer;
  Place place = options.place;
  const double rate =
      observer == orbiting ? circular_orbit(metric, place.distance, prograde).rate : 0;
  place.azimuth += rate * time * 180 / std::numbers::pi;
  const Axes axes(place);
  Camera camera{time, place.position(), -1 * axes.r, axes.phi, -1 * axes.theta};

  const LocalFrame frame(metric, camera.position);
  if (observer == at_rest || observer == orbiting)
    camera.velocity = frame.velocity_of_circling(rate);
  if (observer == falling) camera.velocity = -std::sqrt(1 - frame.lapse * frame.lapse) * axes.r;
  if (observer == moving) camera.velocity = place.vector_of(options.velocity);

  turn(camera.forward, camera.right, options.yaw);
  turn(camera.forward, camera.up, options.pitch);
  turn(camera.up, camera.right, options.roll);
  const double half_width =
      options.parallel_rays ? options.span / 2 : std::tan(options.fov * std::numbers::pi / 360);
  camera.right = half_width * camera.right;
  camera.up = half_width * options.aspect * camera.up;
  return camera;
}

}  // namespace reprise::geodesic
