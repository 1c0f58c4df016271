// How a run is divided into steps, and what error that leaves.
#pragma once

#include <optional>
#include <set>

#include "reference/spin/model.hpp"

namespace reprise::spin {

// Reals, as a short step may ask for more than an integer holds.
struct StepCounts {
  double intervals = 1;
  double interval_steps = 1;
};

// For steps, and intervals between states, of at most these lengths. Without `output_step`, an
// interval has about 5 steps, and there are at most 2^20.
StepCounts count_steps(double duration, double step, std::optional<double> output_step);

// The same under noise, where every interval ends in a mean. Without `output_step` there are up to
// 200.
StepCounts count_ensemble_steps(double duration, double step, std::optional<double> output_step);

// The stretches between samples that the densest waveform has within the run.
std::int64_t most_samples(const Model& model, std::span<const Piece> pieces, double duration);

// Those at the ends and in the middle of a sweep.
inline std::set<std::int64_t> probed_members(std::int64_t members) {
  return {0, (members - 1) / 2, members - 1};
}

// The shortest unresolved_time of those.
std::optional<double> unresolved_time_of_sweep(const Model& model, const Inputs& inputs,
                                               std::int64_t members);

inline int order_of(Method method) {
  return method == Method::cf4 ? 4 : 2;
}

// The largest error of an amplitude of `coarse`, by Richardson's rule. `fine` is from
// model.halved().
double step_error(Method method, std::span<const Complex> coarse, std::span<const Complex> fine);

// The same for these members' final states, (all members, levels), from a run at half the step. Or,
// if it is larger, from one that does not split its steps at the edges, as another program need
// not.
double error_of_any_steps(const Model& model, const Inputs& inputs,
                          std::span<const std::int64_t> members, std::span<const Complex> states);

}  // namespace reprise::spin
