// The step's own error, for every member.
#include <fmt/format.h>

#include <cmath>

#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/ensemble.hpp"
#include "reference/spin/steps.hpp"

namespace reprise::harness::spin_adapter {
namespace {

// Without `tolerance`: what an unset step must reach, and what a step that was set is warned of.
constexpr double usual_tolerance = 1e-5;
constexpr double noticed_step_error = 1e-4;
constexpr double most_shortening = 16;
// Of each step. No shorter one does better.
constexpr double step_rounding = 1e-16;
// Under noise: of its standard error, what the step may move a mean by.
constexpr double harmless_share = 0.5;
// Halving a step shows a noise's bias only once a step keeps most of that noise.
constexpr double steps_in_a_correlation = 4;
constexpr double least_share_of_power = 0.5;

// The states stay at the same times.
Doubt doubt_step(const Setup& setup, const std::string& cause, double shortening) {
  const spin::Model& model = setup.model;
  const double factor = std::ceil(shortening);
  Doubt doubt{
      cause + "; lower step", "step", {{"step", fmt::to_string(model.step / factor)}}, 3 * factor};
  if (!setup.given(setup.output_step))
    doubt.remedy.push_back(
        {"output_step", fmt::to_string(model.step * static_cast<double>(model.interval_steps))});
  return doubt;
}

// A step has only a noise's mean, which is all that matters if its factor is steady.
void doubt_noises(const Setup& setup, const spin::Inputs& inputs, std::vector<Doubt>& doubts) {
  const spin::Model& model = setup.model;
  const std::size_t count = model.ensemble.noises.size();
  const std::uint64_t nonlinear = nonlinear_noises(model);
  for (std::size_t which = 0; which < count; ++which) {
    const std::string& name = setup.noise_names[which];
    const bool is_white = model.ensemble.noises[which] == spin::NoiseKind::white;
    double time = INFINITY;
    for (std::int64_t member = 0; member < setup.sweep.members(); ++member)
      time = std::min(time, is_white ? 0 : inputs.noises[member * count + which].time);
    const double shortening = steps_in_a_correlation * model.step / time;
    if (shortening <= 1 + 1e-9) continue;
    if (!is_white && (nonlinear >> which & 1) != 0) {
      doubts.push_back(doubt_step(
          setup,
          fmt::format("the field is not linear in {}, which changes within {:.1g} s", name, time),
          shortening));
      continue;
    }
    double share = 1;
    for (const std::int64_t member : spin::probed_members(setup.sweep.members()))
      share = std::min(share, share_of_power(model, inputs, member, which));
    if (share < least_share_of_power) {
      doubts.push_back(doubt_step(
          setup,
          fmt::format("the factor of {} changes within a step, which keeps {:.1g} of its power",
                      name, share),
          std::min(1 / share, most_shortening)));
    }
  }
}

// What a second run at half the step shows.
struct StepError {
  double largest = 0;
  // Of the result that is furthest past its own goal.
  double error = 0;
  double goal = 0;
};

StepError error_of_states(const Setup& setup, const Specimen& specimen, const Arrays& finer,
                          double goal) {
  const Array coarse = setup.part_of(final_state.in(specimen), specimen.units);
  const Array fine = setup.part_of(final_state.in(finer), specimen.units);
  const double error =
      step_error(setup.model.method, coarse.values<Complex>(), fine.values<Complex>());
  return {error, error, goal};
}

StepError error_of_means(const Setup& setup, const Specimen& specimen, const Arrays& finer,
                         double goal) {
  const auto& kept = moments.is_in(finer) ? moments : final_moments;
  StepError worst{.goal = goal};
  for (const auto [error, statistical] : spin::errors_of_means(
           setup.means_of(kept(specimen), specimen.units),
           setup.means_of(kept(finer), specimen.units), std::ssize(kept(finer)) / setup.units())) {
    const double own = setup.tolerance ? goal : std::max(goal, harmless_share * statistical);
    worst.largest = std::max(worst.largest, error);
    if (error / own > worst.error / worst.goal) worst = {worst.largest, error, own};
  }
  return worst;
}

}  // namespace

Review review_step(const Setup& setup, const Specimen& specimen) {
  const spin::Model& model = setup.model;
  const bool is_step_given = setup.given(setup.step);
  Review review;
  if (const auto time =
          unresolved_time_of_sweep(model, inputs_of(specimen), setup.sweep.members())) {
    review.doubts.push_back(doubt_step(
        setup, fmt::format("the field changes within {:.1g} s, which a step can miss", *time),
        model.step / *time / 4));
  }
  doubt_noises(setup, inputs_of(specimen), review.doubts);
  if (setup.edges_follow_noise)
    review.warnings.emplace_back(
        "the field has edges that move with a noise, and steps do not end at those");
  if (!setup.has_all_edges)
    review.warnings.emplace_back("the field has too many edges to end steps at them all");
  if (is_step_given && !setup.tolerance && !specimen.affords(2)) {
    review.warnings.emplace_back("in so long a run, step is checked only if tolerance is set");
    return review;
  }

  Setup finer = setup;
  finer.model = model.halved();
  finer.kept = model.has_noise() && setup.kept != "final" ? "means" : "final";
  const std::optional<Arrays> outputs = specimen.rerun(finer, 2);
  if (!outputs) {
    review.doubts.push_back(
        {"there is no run at half the step to compare with", setup.tolerance ? "" : "step"});
    return review;
  }
  const auto [largest, error, goal] = (model.has_noise() ? error_of_means : error_of_states)(
      setup, specimen, *outputs,
      setup.tolerance.value_or(is_step_given ? noticed_step_error : usual_tolerance));
  review.observables["step_error"] = {largest};
  if (setup.tolerance)
    review.checks.push_back(check_bound("step_error", Against::oracle, error,
                                        {*setup.tolerance, 1, "as asked"}, "step is too long"));
  const bool is_rounding = error < step_rounding * static_cast<double>(model.steps());
  if (error <= goal || (setup.tolerance && (is_step_given || is_rounding))) return review;
  for (Check& check : review.checks) check.undecided = true;
  const int order = model.has_noise() ? 1 : order_of(model.method);
  review.doubts.push_back(
      doubt_step(setup,
                 fmt::format("halving step moves {} by {:.1g}",
                             model.has_noise() ? "a mean projection" : "the final state", error),
                 std::min(std::pow(2 * error / goal, 1.0 / order), most_shortening)));
  return review;
}

}  // namespace reprise::harness::spin_adapter
