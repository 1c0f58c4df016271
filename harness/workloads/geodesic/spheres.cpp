#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "harness/core/workload/lists.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/worldline.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;

constexpr std::int64_t max_poses = 1 << 20;

std::vector<Options> spheres_of(const Request& request) {
  std::vector<Options> spheres;
  const Options& options = request.options;
  if (options.has("orbits")) {
    const std::vector<double> radii = parse_reals("orbits", options.text("orbits"), 1, 1e6);
    for (const double r : radii) {
      const double azimuth =
          360.0 * static_cast<double>(spheres.size()) / static_cast<double>(radii.size());
      spheres.emplace_back(Parameters(sphere_parameters(),
                                      {{"orbit", fmt::to_string(r)},
                                       {"azimuth", fmt::to_string(azimuth)},
                                       {"radius", fmt::to_string(options.real("sphere_radius"))}}));
    }
  }
  if (!request.script) return spheres;
  for (const Declaration& declaration : request.script->declarations) {
    if (declaration.section == "sphere")
      spheres.emplace_back(Parameters(sphere_parameters(), {})).declare(declaration);
  }
  return spheres;
}

void tabulate(const Options& sphere, const Metric& metric, const Timeline& timeline,
              std::span<Pose> poses) {
  const auto require = [&](bool holds, const std::string& message) {
    sphere.require(holds, {"sphere section"}, message);
  };
  require(sphere.has("orbit") != sphere.has("distance"),
          "a sphere needs either an orbit or a distance");
  const double radius = sphere.real("radius");
  const double azimuth = sphere.real("azimuth");
  const double r = sphere.real(sphere.has("orbit") ? "orbit" : "distance");
  require(r > horizon(metric), fmt::format("a sphere at r = {} is inside the horizon", r));
  require(radius <= largest_sphere(metric, r),
          fmt::format("a sphere at r = {} can have a radius of at most {:.4g}", r,
                      largest_sphere(metric, r)));
  if (sphere.has("distance")) {
    require(!sphere.is_set("retrograde"), "only a sphere with an orbit can be retrograde");
    return tabulate_free_fall(metric, position_of(sphere, metric, azimuth),
                              velocity_of(sphere, azimuth), radius, timeline, poses);
  }
  require(!sphere.is_set("inclination") && !sphere.is_set("velocity"),
          "an orbit is circular and equatorial. For any other path, give distance and velocity");
  const Sense sense = sphere.boolean("retrograde") ? retrograde : prograde;
  const double least = photon_orbit(metric, sense);
  require(
      r > least * (1 + 1e-6),
      fmt::format("a sphere's orbit must be beyond the photon orbit, {:.6g}, not at {}", least, r));
  tabulate_orbit(metric, r, azimuth * std::numbers::pi / 180, sense, radius, timeline, poses);
}

}  // namespace

void place_spheres(const Request& request, Setup& setup) {
  Scene& scene = setup.scene;
  const std::int64_t poses = scene.timeline.poses;
  for (const Options& sphere : spheres_of(request)) {
    sphere.require(scene.sphere_count < max_spheres, {"sphere section"},
                   fmt::format("there may be {} spheres", max_spheres));
    const auto lead =
        static_cast<std::int64_t>(std::abs(request.options.real("time")) / scene.timeline.spacing);
    sphere.require(
        (scene.sphere_count + 1) * (poses + lead) <= max_poses, {"sphere section"},
        fmt::format(
            "the spheres' worldlines would last over {} M in all. Lower distance, time or frames",
            max_poses * scene.timeline.spacing));
    setup.worldlines.resize(setup.worldlines.size() + poses);
    tabulate(sphere, setup.metric, scene.timeline, std::span(setup.worldlines).last(poses));

    Sphere& added = scene.spheres[scene.sphere_count++];
    added = {sphere.real("radius"), static_cast<float>(sphere.real("temperature"))};
    std::ranges::transform(three_numbers(sphere, "colour", 0, 1000), added.tint,
                           [](double x) { return static_cast<float>(x); });
  }
}

}  // namespace reprise::harness::geodesic_adapter
