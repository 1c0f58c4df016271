// The tracer with a ray in each lane of a vector. When a ray ends, the next takes its lane.
#pragma once

#include <span>

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/rays.hpp"
#include "reference/geodesic/scene.hpp"

// A ray's bits do not depend on the others. The calls use one thread, and write only the chosen
// rays. They throw std::invalid_argument for any method but Method::separated.
namespace reprise::geodesic {

// So many rays are worth a thread's while, and leave few lanes idle at the end.
inline constexpr std::int64_t lane_rays_per_part = 1024;

// As render_pixel, for each of `pixels`.
void render_in_lanes(const Metric& metric, const Scene& scene, const Tables& tables,
                     const Integrator& integrator, const Maps& maps, std::span<std::uint8_t> image,
                     std::span<const std::int64_t> pixels);

void deflect_in_lanes(const Rays& rays, const Metric& metric, const Integrator& integrator,
                      double capture_radius, std::span<const std::int64_t> chosen);

}  // namespace reprise::geodesic
