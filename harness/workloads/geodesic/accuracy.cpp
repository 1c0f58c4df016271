#include <algorithm>
#include <cmath>

#include "harness/workloads/geodesic/setup.hpp"

namespace reprise::harness::geodesic_adapter {

using geodesic::Integrator;
using geodesic::Method;

namespace {

constexpr double least_tolerance = 1e-15;

}  // namespace

Accuracy::Accuracy(const Options& options, double sensitivity)
    : limit(options.real("accuracy")),
      aim_(limit / sensitivity),
      max_steps_(static_cast<int>(options.integer("max_steps"))) {
  if (options.has("tolerance")) tolerance_ = options.real("tolerance");
  if (options.has("step")) step_ = options.real("step");
}

// The factors leave room for a picture that is mostly of rays near the photon orbits.
Integrator Accuracy::of(Method method) const {
  const double tolerance = aim_ / (method == Method::separated ? 5000 : 200);
  return {method, tolerance_.value_or(std::max(tolerance, least_tolerance)),
          step_.value_or(0.7 * std::pow(aim_, 0.25)), max_steps_};
}

Integrator Accuracy::strict(Method method) const {
  return {
      .method = method,
      .tolerance = std::max(std::min(aim_ / 200, tolerance_.value_or(1)) / 100, least_tolerance),
      .max_steps = max_steps_};
}

Integrator Accuracy::of_implementation(const std::string& name,
                                       const geodesic::Metric& metric) const {
  if (name == "reference") return strict(Method::adaptive);
  if (name.ends_with("-fixed")) return of(Method::fixed);
  const bool separates =
      (name == "tuned" || name == "serial-taylor") && geodesic::kerr_spin(metric);
  return of(separates ? Method::separated : Method::adaptive);
}

}  // namespace reprise::harness::geodesic_adapter
