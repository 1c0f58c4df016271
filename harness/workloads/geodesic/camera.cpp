#include <boost/math/special_functions/cos_pi.hpp>
#include <boost/math/special_functions/sin_pi.hpp>
#include <fmt/format.h>

#include <numbers>

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/observer.hpp"
#include "reference/geodesic/orbits.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;

constexpr double max_speed = 0.9999;

// Exact at right angles, so that a camera at 90 degrees lies in the disc's plane.
void turn(Vec& from, Vec& towards, double degrees) {
  const double cos = boost::math::cos_pi(degrees / 180);
  const double sin = boost::math::sin_pi(degrees / 180);
  const Vec turned = cos * from + sin * towards;
  towards = cos * towards - sin * from;
  from = turned;
}

struct Axes {
  Axes(const Options& options, double azimuth) {
    turn(theta, phi, azimuth);
    turn(r, theta, options.real("inclination"));
  }

  Vec r{0, 0, 1}, theta{1, 0, 0}, phi{0, 1, 0};
};

}  // namespace

std::vector<double> three_numbers(const Options& options, const std::string& name, double min,
                                  double max) {
  std::vector<double> numbers;
  try {
    numbers = parse_reals(name, options.text(name), min, max);
  } catch (const InputError& error) {
    options.require(false, {name}, error.what());
  }
  options.require(numbers.size() == 3, {name}, name + " must be three numbers");
  return numbers;
}

Vec position_of(const Options& options, const Metric& metric, double azimuth) {
  const double least = 1.001 * horizon(metric);
  options.require(
      options.real("distance") >= least, {"distance"},
      fmt::format("distance must be at least {:.6g}, which is just outside the horizon", least));
  return options.real("distance") * Axes(options, azimuth).r;
}

Vec velocity_of(const Options& options, double azimuth) {
  const std::vector<double> parts = three_numbers(options, "velocity", -1, 1);
  const Axes axes(options, azimuth);
  const Vec velocity = parts[0] * axes.r + parts[1] * axes.theta + parts[2] * axes.phi;
  options.require(dot(velocity, velocity) <= max_speed * max_speed, {"velocity"},
                  fmt::format("velocity must be at most {} of the speed of light", max_speed));
  return velocity;
}

Camera place_camera(const Options& options, const Metric& metric, double time) {
  const bool infers_motion = options.has("velocity") && !options.is_set("observer");
  const std::string observer = infers_motion ? "moving" : options.text("observer");
  options.require((observer == "moving") == options.has("velocity"), {"observer", "velocity"},
                  "observer=moving needs a velocity, and no other observer takes one");

  const double distance = options.real("distance");
  double rate = 0;
  if (observer == "orbiting") {
    options.require(distance > photon_orbit(metric, prograde), {"distance", "observer"},
                    "an orbiting camera's distance must be beyond the photon orbit");
    rate = circular_orbit(metric, distance, prograde).rate;
  }
  const double azimuth = options.real("azimuth") + rate * time * 180 / std::numbers::pi;
  const Axes axes(options, azimuth);
  Camera camera{time, position_of(options, metric, azimuth), -1 * axes.r, axes.phi,
                -1 * axes.theta};

  const LocalFrame frame(metric, camera.position);
  if (observer == "static" || observer == "orbiting")
    camera.velocity = frame.velocity_of_circling(rate);
  if (observer == "falling") camera.velocity = -std::sqrt(1 - frame.lapse * frame.lapse) * axes.r;
  if (observer == "moving") camera.velocity = velocity_of(options, azimuth);
  options.require(dot(camera.velocity, camera.velocity) < 1, {"observer", "distance"},
                  fmt::format("observer={} would be faster than light here{}", observer,
                              observer == "static" ? ", inside the ergosphere" : ""));

  turn(camera.forward, camera.right, options.real("yaw"));
  turn(camera.forward, camera.up, options.real("pitch"));
  turn(camera.up, camera.right, options.real("roll"));
  double half_width = std::tan(options.real("fov") * std::numbers::pi / 360);
  if (options.text("projection") == "parallel") {
    half_width = options.real("span") / 2;
    options.require(distance * std::abs(dot(camera.forward, axes.r)) >= 1.001 * horizon(metric),
                    {"yaw", "pitch"},
                    "with this yaw and pitch, the plane of the parallel rays cuts the horizon");
  }
  const double aspect = static_cast<double>(options.integer("height")) /
                        static_cast<double>(options.integer("width"));
  camera.right = half_width * camera.right;
  camera.up = half_width * aspect * camera.up;
  return camera;
}

}  // namespace reprise::harness::geodesic_adapter
