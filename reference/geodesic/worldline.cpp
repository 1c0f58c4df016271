#include "reference/geodesic/worldline.hpp"

#include <algorithm>

#include "reference/geodesic/hamiltonian.hpp"
#include "reference/geodesic/observer.hpp"

namespace reprise::geodesic {
namespace {

constexpr double pose_spacing = 0.25;
constexpr int steps_per_pose = 4;
// About ten turns of the photon orbit, which dim an image by e^-60.
constexpr double longest_detour = 320;
// Heights above the horizon.
constexpr double shrinks_below = 0.3;
constexpr double vanishes_at = 0.1;
// As a share of the innermost photon orbit's height.
constexpr double rays_end_at = 0.05;
// No ray turns back beyond this radius.
constexpr double least_reach = 10;

Pose pose_of(const Metric& metric, const Particle& centre, double size) {
  const Particle rate = flow(metric, centre).rate;
  const LocalFrame frame(metric, centre.r * centre.n);
  const Vec momentum = frame.momentum_of(centre);
  Pose pose{.position = centre.r * centre.n,
            .velocity = 1 / rate.t * (rate.r * centre.n + centre.r * rate.n),
            .momentum = momentum,
            .size = size};
  const double gamma = std::sqrt(1 + dot(momentum, momentum));
  for (int i = 0; const Vec unit : {Vec{1, 0, 0}, Vec{0, 1, 0}, Vec{0, 0, 1}}) {
    const Vec step = frame.proper(unit);
    pose.axes[i++] = step + dot(momentum, step) / (gamma + 1) * momentum;
  }
  return pose;
}

}  // namespace

Timeline timeline_for(double first_time, double last_time, double distance) {
  // On one grid for all frames, so that a frame is the same alone as in a sequence.
  const double first = std::floor((first_time - distance - longest_detour) / pose_spacing);
  const double last = std::ceil(last_time / pose_spacing) + 1;
  return {first * pose_spacing, pose_spacing, static_cast<std::int64_t>(last - first) + 1};
}

// Its rim lies R^2 / 2r higher than its centre, which must be little beside the centre's height.
double largest_sphere(const Metric& metric, double r) {
  return std::min(r / 2, std::sqrt(r * (r - horizon(metric)) / 2));
}

void tabulate_orbit(const Metric& metric, double r, double phase, Sense sense, double radius,
                    const Timeline& timeline, std::span<Pose> poses) {
  const CircularOrbit orbit = circular_orbit(metric, r, sense);
  for (double i = 0; Pose & pose : poses) {
    const double phi = phase + orbit.rate * (timeline.start + i++ * timeline.spacing);
    const Particle centre{.r = r,
                          .n = {std::cos(phi), std::sin(phi), 0},
                          .j = {0, 0, orbit.impact * orbit.energy},
                          .energy = orbit.energy};
    pose = pose_of(metric, centre, radius);
  }
}

void tabulate_free_fall(const Metric& metric, Vec position, Vec velocity, double radius,
                        const Timeline& timeline, std::span<Pose> poses) {
  const auto by_time = [&](const Particle& particle) {
    const Particle rate = flow(metric, particle).rate;
    return 1 / rate.t * rate;
  };
  const double edge = horizon(metric);
  const double gamma = 1 / std::sqrt(1 - dot(velocity, velocity));
  const Particle start = LocalFrame(metric, position).particle(0, gamma, gamma * velocity);

  for (const int direction : {-1, 1}) {
    const double h = direction * timeline.spacing / steps_per_pose;
    Particle centre = start;
    for (std::int64_t i = std::llround(-timeline.start / timeline.spacing);
         direction < 0 ? i >= 0 : i < timeline.poses; i += direction) {
      const double share = (centre.r - edge - vanishes_at) / (shrinks_below - vanishes_at);
      const double size =
          std::min(radius, largest_sphere(metric, centre.r)) * std::clamp(share, 0.0, 1.0);
      if (i >= 0 && i < timeline.poses) poses[i] = pose_of(metric, centre, size);
      for (int step = 0; step < steps_per_pose && share > 0; ++step)
        centre = runge_kutta(by_time, centre, by_time(centre), h);
    }
  }
}

void bound_scene(const Metric& metric, std::span<const Pose> worldlines, Scene& scene) {
  const double photons = innermost_photon_orbit(metric);
  double nearest = photons;
  scene.reach = std::max(least_reach, scene.disc.outer);
  for (const Pose& pose : worldlines) {
    nearest = std::min(nearest, length(pose.position) - pose.size);
    scene.reach = std::max(scene.reach, length(pose.position) + pose.size + pose_spacing);
  }
  if (scene.sky.radius < infinity) scene.reach = scene.sky.radius;
  scene.capture_radius = std::max(nearest, std::lerp(horizon(metric), photons, rays_end_at));
}

}  // namespace reprise::geodesic
