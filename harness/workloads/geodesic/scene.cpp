// From the options to the disc, the cameras and the spheres.
#include <fmt/format.h>

#include <numbers>

#include "harness/core/workload/lists.hpp"
#include "harness/workloads/geodesic/setup.hpp"
#include "reference/geodesic/worldline.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;

constexpr double max_speed = 0.9999;
constexpr double horizon_margin = 1.001;
constexpr std::int64_t max_poses = 1 << 20;

// Of a camera or of a sphere.
Place place_of(const auto& options, const Metric& metric) {
  const double least = horizon_margin * horizon(metric);
  options.require(
      options.distance >= least,
      fmt::format("distance must be at least {:.6g}, which is just outside the horizon", least),
      options.distance);
  return {options.distance, options.inclination, options.azimuth};
}

// Along r, theta and phi.
Vec velocity_of(const auto& options, const Place& place) {
  const Vec parts = options.three_numbers(options.velocity, -1, 1);
  const Vec velocity = place.vector_of(parts);
  options.require(dot(velocity, velocity) <= max_speed * max_speed,
                  fmt::format("velocity must be at most {} of the speed of light", max_speed),
                  options.velocity);
  return parts;
}

Camera camera_of(const Params& now, const Metric& metric, double time) {
  const bool has_velocity = now.has(now.velocity);
  const Observer observer =
      has_velocity && !now.is_set(now.observer) ? Observer::moving : now.observer;
  now.require((observer == Observer::moving) == has_velocity,
              "observer=moving needs a velocity, and no other observer takes one", now.observer,
              now.velocity);
  now.require(observer != Observer::orbiting || now.distance > photon_orbit(metric, prograde),
              "an orbiting camera's distance must be beyond the photon orbit", now.distance,
              now.observer);
  const Place place = place_of(now, metric);
  const Camera camera = place_camera(
      metric,
      {place, observer, has_velocity ? velocity_of(now, place) : Vec(), now.yaw, now.pitch,
       now.roll, now.is_parallel, now.fov, now.span, 1.0 * now.height / now.width},
      time);
  now.require(dot(camera.velocity, camera.velocity) < 1,
              fmt::format("observer={} would be faster than light here{}",
                          now.by_name().text(now.key_of(now.observer)),
                          observer == Observer::at_rest ? ", inside the ergosphere" : ""),
              now.observer, now.distance);
  now.require(!now.is_parallel || std::abs(dot(camera.forward, camera.position)) >=
                                      horizon_margin * horizon(metric),
              "with this yaw and pitch, the plane of the parallel rays cuts the horizon", now.yaw,
              now.pitch);
  return camera;
}

Disc disc_of(const Options& options) {
  const Disc disc{options.has(options.disc_inner)
                      ? options.disc_inner
                      : innermost_stable_orbit(options.metric, prograde),
                  options.disc_outer, static_cast<float>(options.temperature),
                  static_cast<float>(options.rings)};
  const double least = photon_orbit(options.metric, prograde);
  options.require(
      disc.inner > least,
      fmt::format(
          "disc_inner must be beyond the photon orbit, {:.6g}, as no gas can orbit inside it",
          least),
      options.disc_inner);
  options.require(disc.outer > disc.inner,
                  fmt::format("disc_outer must be beyond the inner edge, {:.6g}", disc.inner),
                  options.disc_outer, options.disc_inner);
  return disc;
}

// Those of `orbits`, and then the scene's.
std::vector<SphereParams> spheres_of(const Options& options) {
  std::vector<SphereParams> spheres;
  if (options.has(options.orbits)) {
    const std::vector<double> radii = parse_reals("orbits", options.orbits, 1, 1e6);
    for (double index = 0; const double r : radii) {
      SphereParams& sphere = spheres.emplace_back(request_for<SphereParams>());
      sphere.resolve(sphere.orbit, r);
      sphere.azimuth = 360 * index++ / static_cast<double>(radii.size());
      sphere.radius = options.sphere_radius;
    }
  }
  if (!options.script) return spheres;
  for (const scenes::Declaration& declaration : options.script->declarations) {
    if (declaration.section == "sphere")
      spheres.emplace_back(request_for<SphereParams>()).take(declaration);
  }
  return spheres;
}

void add_sphere(const SphereParams& sphere, Picture& picture) {
  const auto require = [&](bool holds, const std::string& message) {
    if (!holds) sphere.refuse(message, {"sphere section"});
  };
  Scene& scene = picture.scene;
  const Metric& metric = picture.metric;
  const Timeline& timeline = scene.timeline;
  require(scene.sphere_count < max_spheres, fmt::format("there may be {} spheres", max_spheres));
  const auto lead = static_cast<std::int64_t>(std::abs(picture.time) / timeline.spacing);
  require((scene.sphere_count + 1) * (timeline.poses + lead) <= max_poses,
          fmt::format(
              "the spheres' worldlines would last over {} M in all. Lower distance, time or frames",
              max_poses * timeline.spacing));
  const bool falls = sphere.has(sphere.distance);
  require(sphere.has(sphere.orbit) != falls, "a sphere needs either an orbit or a distance");
  const double r = falls ? sphere.distance : sphere.orbit;
  require(r > horizon(metric), fmt::format("a sphere at r = {} is inside the horizon", r));
  const double largest = largest_sphere(metric, r);
  require(sphere.radius <= largest,
          fmt::format("a sphere at r = {} can have a radius of at most {:.4g}", r, largest));

  picture.worldlines.resize(picture.worldlines.size() + timeline.poses);
  const std::span<Pose> poses = std::span(picture.worldlines).last(timeline.poses);
  if (falls) {
    require(!sphere.is_set(sphere.is_retrograde), "only a sphere with an orbit can be retrograde");
    const Place place = place_of(sphere, metric);
    tabulate_free_fall(metric, place.position(), place.vector_of(velocity_of(sphere, place)),
                       sphere.radius, timeline, poses);
  } else {
    require(!sphere.is_set(sphere.inclination) && !sphere.is_set(sphere.velocity),
            "an orbit is circular and equatorial. For any other path, give distance and velocity");
    const Sense sense = sphere.is_retrograde ? retrograde : prograde;
    const double least = photon_orbit(metric, sense);
    require(r > least * (1 + 1e-6),
            fmt::format("a sphere's orbit must be beyond the photon orbit, {:.6g}, not at {}",
                        least, r));
    tabulate_orbit(metric, r, sphere.azimuth * std::numbers::pi / 180, sense, sphere.radius,
                   timeline, poses);
  }
  const auto [red, green, blue] = sphere.three_numbers(sphere.colour, 0, 1000);
  scene.spheres[scene.sphere_count++] = {
      sphere.radius,
      static_cast<float>(sphere.temperature),
      {static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue)}};
}

}  // namespace

Picture::Picture(Options options) : Options(std::move(options)) {
  scene = {.frames = frames,
           .width = width * supersample,
           .height = height * supersample,
           .parallel_rays = is_parallel,
           .disc = has_disc ? disc_of(*this) : Disc{},
           .exposure = static_cast<float>(exposure)};

  double farthest = 0;
  for (int frame = 0; frame < frames; ++frame) {
    const double when = time + frame * interval;
    const Params now = at_time(when);
    now.require(now.is_parallel == is_parallel,
                "projection cannot be set by the camera's function. Declare it in camera { ... }",
                now.is_parallel);
    cameras.push_back(camera_of(now, metric, when));
    const double corner = std::hypot(1, 1.0 * scene.height / scene.width) * now.span / 2;
    farthest = std::max(farthest, now.distance + (is_parallel ? corner : 0));
  }

  scene.timeline = timeline_for(cameras.front().time, cameras.back().time, farthest);
  for (const SphereParams& sphere : spheres_of(*this)) add_sphere(sphere, *this);
  scene.keeps_time = scene.sphere_count > 0 || delay;
  if (has(sky_radius)) {
    scene.sky.radius = sky_radius;
    require(sky_radius > farthest,
            fmt::format("sky_radius must be beyond the camera, at {:.6g}", farthest), sky_radius);
  }
  bound_scene(metric, worldlines, scene);
  sensitivity = sensitivity_of(metric, scene, cameras, farthest);
}

}  // namespace reprise::harness::geodesic_adapter
