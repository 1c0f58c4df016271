// What the walk does on average, computed with no random numbers.
#pragma once

#include <optional>
#include <span>

#include "reference/heat/model.hpp"

namespace reprise::heat {

// Explicit steps of the time voxel^2 / (2 d rate).
void conduct(const Conduction& conduction, std::span<const std::uint8_t> labels, double rate,
             std::int64_t steps, std::vector<double>& temperatures);

// By how much the slope of the mean square displacement from one window to two exceeds k, which
// the solver gives. It is along one axis of a periodic or mirrored box, for a walk with unit
// capacities at the least rate. Empty if Lanczos's method needs more iterations.
std::optional<double> excess_of_walk(const Conduction& conduction,
                                     std::span<const std::uint8_t> labels, int axis, double k,
                                     std::int64_t window, std::int64_t max_iterations);

}  // namespace reprise::heat
