// The step's own error, for every member.
#include <fmt/format.h>

#include <cmath>

#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/edges.hpp"

namespace reprise::harness::spin_adapter {
namespace {

using std::int64_t;

// Without `tolerance`: what an unset step must reach, and what a step that was set is warned of.
constexpr double usual_tolerance = 1e-5;
constexpr double noticed_step_error = 1e-4;
constexpr double most_shortening = 16;
// Of each step. No shorter one does better.
constexpr double step_rounding = 1e-16;

int order_of(const spin::Model& model) {
  return model.method == spin::Method::cf4 ? 4 : 2;
}

// The states stay at the same times.
Doubt doubt_step(const Setup& setup, const std::string& cause, double shortening) {
  const spin::Model& model = setup.model;
  const double factor = std::ceil(shortening);
  Doubt doubt{
      cause + "; lower step", "step", {{"step", fmt::to_string(model.step / factor)}}, 3 * factor};
  if (!setup.is_output_step_given)
    doubt.remedy.push_back(
        {"output_step", fmt::to_string(model.step * static_cast<double>(model.interval_steps))});
  return doubt;
}

// At the ends and in the middle of a sweep.
std::optional<double> unresolved_time(const Setup& setup, const Arrays& inputs) {
  const int64_t last = setup.sweep.members() - 1;
  std::optional<double> shortest;
  for (const int64_t member : std::set<int64_t>{0, last / 2, last}) {
    if (const auto time = spin::unresolved_time(setup.model, inputs_of(views_of(inputs)), member))
      shortest = std::min(*time, shortest.value_or(*time));
  }
  return shortest;
}

}  // namespace

double step_error_of(const spin::Model& model, const Array& coarse, const Array& fine,
                     const Units& members) {
  const double gain = std::exp2(order_of(model));
  double error = 0;
  for (int64_t i = 0; i < members.size(); ++i) {
    for (int64_t k = members[i] * model.levels; k < (members[i] + 1) * model.levels; ++k)
      error = std::max(error, std::abs(fine.at(k) - coarse.at(k)));
  }
  return error * gain / (gain - 1);
}

Review review_step(const Setup& setup, const Specimen& specimen, const SpinVariant& problem_of) {
  const spin::Model& model = setup.model;
  Review review;
  if (const auto time = unresolved_time(setup, specimen.inputs)) {
    review.doubts.push_back(doubt_step(
        setup, fmt::format("the field changes within {:.1g} s, which a step can miss", *time),
        model.step / *time / 4));
  }
  if (!setup.has_all_edges)
    review.warnings.emplace_back("the field has too many edges to end steps at them all");
  if (setup.is_step_given && !setup.tolerance && !specimen.affords(2)) {
    review.warnings.emplace_back("in so long a run, step is checked only if tolerance is set");
    return review;
  }

  Setup finer = setup;
  finer.model = model.halved();
  finer.keep = "final";
  const std::optional<Arrays> outputs = specimen.rerun(*problem_of(finer), 2);
  if (!outputs) {
    review.doubts.push_back(
        {"there is no run at half the step to compare with", setup.tolerance ? "" : "step"});
    return review;
  }
  const double error = step_error_of(model, specimen.outputs.at("final_state"),
                                     outputs->at("final_state"), specimen.units);
  review.observables["step_error"] = {error};
  if (setup.tolerance)
    review.checks.push_back(check_bound("step_error", Against::oracle, error,
                                        {*setup.tolerance, 1, "as asked"}, "step is too long"));
  const double goal =
      setup.tolerance.value_or(setup.is_step_given ? noticed_step_error : usual_tolerance);
  const bool is_rounding = error < step_rounding * static_cast<double>(model.steps());
  if (error <= goal || (setup.tolerance && (setup.is_step_given || is_rounding))) return review;
  for (Check& check : review.checks) check.undecided = true;
  review.doubts.push_back(
      doubt_step(setup, fmt::format("halving step moves the final state by {:.1g}", error),
                 std::min(std::pow(2 * error / goal, 1.0 / order_of(model)), most_shortening)));
  return review;
}

}  // namespace reprise::harness::spin_adapter
