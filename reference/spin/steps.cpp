#include "reference/spin/steps.hpp"

#include <algorithm>
#include <cmath>

#include "reference/spin/edges.hpp"
#include "reference/spin/serial.hpp"

namespace reprise::spin {
namespace {

using std::int64_t;

constexpr double usual_interval_steps = 5;
constexpr double usual_max_intervals = 1 << 20;
constexpr int usual_means = 200;
// A quotient that is whole but for rounding.
constexpr double slack = 1 - 1e-12;

double usual_intervals(double steps) {
  // A step that divides the duration is kept, if a few steps to an interval allow it.
  for (double each = usual_interval_steps; each > 0; --each) {
    if (std::fmod(steps, each) == 0 && steps / each <= usual_max_intervals) return steps / each;
  }
  return std::min(std::ceil(steps / usual_interval_steps), usual_max_intervals);
}

}  // namespace

StepCounts count_steps(double duration, double step, std::optional<double> output_step) {
  const double steps = std::ceil(duration / step * slack);
  const double intervals =
      output_step ? std::ceil(duration / *output_step * slack) : usual_intervals(steps);
  return {intervals, std::ceil(steps / intervals)};
}

StepCounts count_ensemble_steps(double duration, double step, std::optional<double> output_step) {
  if (output_step) return count_steps(duration, step, output_step);
  const double steps = std::ceil(duration / step * slack);
  // A step that divides the duration is kept, if that leaves enough intervals.
  for (int intervals = usual_means; intervals >= usual_means / 4; --intervals) {
    if (std::fmod(steps, intervals) == 0)
      return {static_cast<double>(intervals), steps / intervals};
  }
  const double each = std::ceil(steps / usual_means);
  return {std::ceil(steps / each), each};
}

int64_t most_samples(const Model& model, std::span<const Piece> pieces, double duration) {
  const double blur = duration * (1 - slack);
  const auto is_within = [&](const Piece& piece) {
    return piece.start > model.start_time + blur &&
           piece.start < model.start_time + duration - blur;
  };
  int64_t most = 0;
  for (auto first = pieces.begin(); const int64_t end : model.waveform_ends) {
    const auto past = pieces.begin() + end;
    most = std::max<int64_t>(most, 1 + std::count_if(first, past, is_within));
    first = past;
  }
  return most;
}

std::optional<double> unresolved_time_of_sweep(const Model& model, const Inputs& inputs,
                                               int64_t members) {
  std::optional<double> shortest;
  for (const int64_t member : probed_members(members)) {
    if (const auto time = unresolved_time(model, inputs, member))
      shortest = std::min(*time, shortest.value_or(*time));
  }
  return shortest;
}

double step_error(Method method, std::span<const Complex> coarse, std::span<const Complex> fine) {
  const double gain = std::exp2(order_of(method));
  double error = 0;
  for (std::size_t i = 0; i < coarse.size(); ++i)
    error = std::max(error, std::abs(fine[i] - coarse[i]));
  return error * gain / (gain - 1);
}

double error_of_any_steps(const Model& model, const Inputs& inputs,
                          std::span<const int64_t> members, std::span<const Complex> states) {
  std::vector<Complex> others(states.size());
  double error = 0;
  const auto compare_with = [&](const Model& other) {
    reference::evolve_spins(other, inputs, members, {others.data()});
    for (const int64_t member : members) {
      error = std::max(error,
                       step_error(model.method, states.subspan(member * model.levels, model.levels),
                                  std::span(others).subspan(member * model.levels, model.levels)));
    }
  };
  compare_with(model.halved());
  Model unsplit = model;
  unsplit.edges = {};
  if (!model.edges.places.empty()) compare_with(unsplit);
  return error;
}

}  // namespace reprise::spin
