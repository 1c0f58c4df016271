// The error of a ray, and the steps that keep it within a limit.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::geodesic {

struct Accuracy {
  Integrator of(Method method) const;
  // Far tighter than `limit`, to judge by.
  Integrator strict(Method method) const;

  double limit = 1e-7;
  double sensitivity = 1;  // How much more than a usual picture's rays these magnify an error.
  std::optional<double> tolerance;  // These two replace what `limit` implies.
  std::optional<double> step;
  int max_steps = 1'000'000;
};

// Of a picture whose rays start no farther out than `farthest`.
double sensitivity_of(const Metric& metric, const Scene& scene, std::span<const Camera> cameras,
                      double farthest);

// Of the place, the redshift and the delay of a ray that has the expected fate, and is not
// captured. A place's error is an angle, or a distance over r.
std::array<double, 3> errors_of(const Scene& scene, const Hit& got, const Hit& expected);

}  // namespace reprise::geodesic
