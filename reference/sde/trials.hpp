// Short runs of a few paths, which find what both processors would get wrong alike.
#pragma once

#include "reference/sde/sample.hpp"

namespace reprise::sde {

// Of the distance moved.
inline constexpr double noticed_error = 0.05;

// Whether the formulas repeat when the first variable grows by the system's period.
bool is_periodic(const System& system, const Ensemble& ensemble, const Inputs& inputs);

// For paths that blew up: the least power of 2 to divide dt by, if a shorter one keeps them finite.
std::optional<std::int64_t> stable_shortening(const Sample& sample);

// The first variable whose motion the system's precision loses, at the start or at the end.
std::optional<int> first_lost_to_rounding(const Sample& sample);

// The first variable whose last step, without noise, changes by over this share if dt is halved.
std::optional<int> first_unresolved(const Sample& sample, double share);

// For a system with a clock: the share of the paths that meet its condition at their start.
double share_stopped_at_once(const Sample& sample);

}  // namespace reprise::sde
