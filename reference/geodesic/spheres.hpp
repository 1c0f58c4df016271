// Moving spheres, as a ray meets them at its own time.
#pragma once

#include <algorithm>

#include "reference/geodesic/hamiltonian.hpp"

namespace reprise::geodesic {

// Between two poses, the position is cubic and the rest is linear. Outside the table, the sphere
// has no size.
inline Pose pose_at(const Scene& scene, const Tables& tables, int sphere, double t) {
  const Timeline& timeline = scene.timeline;
  const double place = (t - timeline.start) / timeline.spacing;
  const Pose* poses = tables.worldlines + sphere * timeline.poses;
  if (!(place >= 0 && place < static_cast<double>(timeline.poses - 1))) return {poses[0].position};
  const Pose& a = poses[static_cast<std::int64_t>(place)];
  const Pose& b = (&a)[1];
  const double w = place - std::floor(place);
  const auto mix = [w](auto early, auto late) { return early + w * (late - early); };
  const Vec bend = (1 - w) * a.velocity - w * b.velocity;
  return {
      .position = a.position + w * w * (3 - 2 * w) * (b.position - a.position) +
                  w * (1 - w) * timeline.spacing * bend,
      .velocity = mix(a.velocity, b.velocity),
      .momentum = mix(a.momentum, b.momentum),
      .size = mix(a.size, b.size),
      .axes = {mix(a.axes[0], b.axes[0]), mix(a.axes[1], b.axes[1]), mix(a.axes[2], b.axes[2])}};
}

// Where a photon is, in a sphere's rest frame.
struct Encounter {
  Encounter(const Scene& scene, const Tables& tables, int sphere, const Particle& photon)
      : pose(pose_at(scene, tables, sphere, photon.t)) {
    const Vec step = photon.r * photon.n - pose.position;
    offset = step.x * pose.axes[0] + step.y * pose.axes[1] + step.z * pose.axes[2];
  }

  // Negative inside.
  double excess() const { return dot(offset, offset) - pose.size * pose.size; }

  Pose pose;
  Vec offset;
};

struct Surroundings {
  double longest_delay = infinity;  // Of a step that passes through no sphere unnoticed.
  unsigned near_spheres = 0;        // A bit for each that such a step may touch.
};

inline Surroundings survey(const Scene& scene, const Tables& tables, const Particle& photon) {
  Surroundings around;
  for (int sphere = 0; sphere < scene.sphere_count; ++sphere) {
    const double radius = scene.spheres[sphere].radius;
    const Vec centre = pose_at(scene, tables, sphere, photon.t).position;
    const double clearance = length(photon.r * photon.n - centre) - radius;
    // Both move, neither faster than 1, and a step can outlast its estimate.
    around.longest_delay = std::min(around.longest_delay, std::max(clearance, radius) / 3);
    if (clearance < radius) around.near_spheres |= 1U << sphere;
  }
  return around;
}

}  // namespace reprise::geodesic
