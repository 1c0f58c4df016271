#include "reference/geodesic/accuracy.hpp"

#include <algorithm>
#include <cmath>

#include "reference/geodesic/observer.hpp"
#include "reference/geodesic/orbits.hpp"

namespace reprise::geodesic {
namespace {

constexpr double least_tolerance = 1e-15;

Vec direction_of(const Hit& hit) {
  return {std::sin(hit.theta) * std::cos(hit.phi), std::sin(hit.theta) * std::sin(hit.phi),
          std::cos(hit.theta)};
}

}  // namespace

// The factors leave room for a picture that is mostly of rays near the photon orbits.
Integrator Accuracy::of(Method method) const {
  const double aim = limit / sensitivity;
  const double implied = aim / (method == Method::separated ? 5000 : 200);
  return {method, tolerance.value_or(std::max(implied, least_tolerance)),
          step.value_or(0.7 * std::pow(aim, 0.25)), max_steps};
}

Integrator Accuracy::strict(Method method) const {
  const double usual = std::min(limit / sensitivity / 200, tolerance.value_or(1));
  return {.method = method,
          .tolerance = std::max(usual / 100, least_tolerance),
          .max_steps = max_steps};
}

// Errors made deep in the well are magnified on the way out, and a sphere moves on while an error
// in a long travel time passes.
double sensitivity_of(const Metric& metric, const Scene& scene, std::span<const Camera> cameras,
                      double farthest) {
  const bool has_throat =
      orbits_reach_horizon(metric, prograde) || orbits_reach_horizon(metric, retrograde);
  double most = has_throat ? 10 : 1;
  for (const Camera& camera : cameras) {
    const double lapse = LocalFrame(metric, camera.position).lapse;
    most = std::clamp(std::pow(2 * lapse * lapse, -2), most, 1e4);
  }
  return scene.sphere_count > 0 ? std::max(most, farthest / 200) : most;
}

std::array<double, 3> errors_of(const Scene& scene, const Hit& got, const Hit& expected) {
  const Vec apart = direction_of(got) - direction_of(expected);
  const bool on_sphere = expected.fate >= Fate::first_sphere;
  const double lever =
      on_sphere ? scene.spheres[expected.fate - Fate::first_sphere].radius / expected.radius : 1;
  const auto relative = [](double a, double b) {
    return std::abs(a - b) / std::max(1.0, std::abs(b));
  };
  return {std::hypot(lever * std::sqrt(dot(apart, apart)), relative(got.radius, expected.radius)),
          std::abs(got.redshift / expected.redshift - 1), relative(got.delay, expected.delay)};
}

}  // namespace reprise::geodesic
