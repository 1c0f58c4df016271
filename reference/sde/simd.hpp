// The fast form of serial.hpp, with a path in each lane of a vector. It draws the same noise, and
// differs by rounding alone.
#pragma once

#include <functional>
#include <span>

#include "reference/sde/model.hpp"

namespace reprise::reference::simd {

void follow_paths(const sde::System& system, const sde::Ensemble& ensemble,
                  const sde::Inputs& inputs, const sde::Outputs& outputs,
                  std::span<const std::int64_t> chosen,
                  const std::function<void(double)>& progress = nullptr);

// (variables, paths, frames + 1): the states of the rising `paths` in each frame.
std::vector<double> trace_paths(const sde::System& system, const sde::Ensemble& ensemble,
                                const sde::Inputs& inputs, std::span<const std::int64_t> paths);

// Moves each variable in every step, by `share` of its size or of its value, whichever is larger.
struct Nudge {
  enum class Way { random, upwards, outwards };
  std::span<const double> sizes;
  double share = 0;
  Way way = Way::random;
  std::uint64_t seed = 0;
};

// For each of the rising `paths`: the farthest that a nudged twin gets from it, in any variable and
// in units of the sizes, within its first `steps` steps.
std::vector<double> farthest_twins(const sde::System& system, const sde::Ensemble& ensemble,
                                   const sde::Inputs& inputs, std::span<const std::int64_t> paths,
                                   std::int64_t steps, const Nudge& nudge);

}  // namespace reprise::reference::simd
