// The tables of the spheres' motion, which both tracers read.
#pragma once

#include <span>

#include "reference/geodesic/orbits.hpp"

namespace reprise::geodesic {

// Covers all that rays can meet between these times, if they start so far out.
Timeline timeline_for(double first_time, double last_time, double distance);

// A sphere is rigid to first order in its radius. This is the most for which that is of use.
double largest_sphere(const Metric& metric, double r);

// A circular orbit in the equatorial plane, at `phase` radians when t = 0.
void tabulate_orbit(const Metric& metric, double r, double phase, Sense sense, double radius,
                    const Timeline& timeline, std::span<Pose> poses);

// The timelike geodesic through `position` at t = 0, where the zero-angular-momentum observer
// measures `velocity`. The sphere is never larger than largest_sphere(), and shrinks away just
// outside the horizon.
void tabulate_free_fall(const Metric& metric, Vec position, Vec velocity, double radius,
                        const Timeline& timeline, std::span<Pose> poses);

// Sets the scene's `capture_radius` and `reach`, from all else in it.
void bound_scene(const Metric& metric, std::span<const Pose> worldlines, Scene& scene);

}  // namespace reprise::geodesic
