// From parameters and a scene file to what the tracers take. All of it throws InputError.
#pragma once

#include "harness/workloads/geodesic/options.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::harness::geodesic_adapter {

// The scene has been run, and the metric chosen.
struct Request {
  Request(const Parameters& parameters, std::uint64_t seed);

  Options options;
  std::unique_ptr<Script> script;  // Null without a scene.
  geodesic::Metric metric;
};

struct Setup {
  explicit Setup(const Request& request);

  geodesic::Metric metric;
  geodesic::Scene scene;
  std::vector<geodesic::Camera> cameras;
  std::vector<geodesic::Pose> worldlines;
  double sensitivity = 1;  // See Accuracy.
};

// `options` describe one frame.
geodesic::Camera place_camera(const Options& options, const geodesic::Metric& metric, double time);
// Adds those of `orbits` and of the scene. The timeline must be set.
void place_spheres(const Request& request, Setup& setup);

// Where `distance` and `inclination` point at this azimuth in degrees, and `velocity` there.
geodesic::Vec position_of(const Options& options, const geodesic::Metric& metric, double azimuth);
geodesic::Vec velocity_of(const Options& options, double azimuth);
std::vector<double> three_numbers(const Options& options, const std::string& name, double min,
                                  double max);

// The error that runs must stay within, and the steps that achieve it.
struct Accuracy {
  // `sensitivity` is how much more than a usual picture's rays these magnify an error.
  Accuracy(const Options& options, double sensitivity);

  geodesic::Integrator of(geodesic::Method method) const;
  // Far tighter than `limit`, to judge by.
  geodesic::Integrator strict(geodesic::Method method) const;
  geodesic::Integrator of_implementation(const std::string& name,
                                         const geodesic::Metric& metric) const;

  double limit;

 private:
  double aim_;
  std::optional<double> tolerance_;
  std::optional<double> step_;
  int max_steps_;
};

}  // namespace reprise::harness::geodesic_adapter
