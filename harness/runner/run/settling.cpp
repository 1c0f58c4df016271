#include "harness/runner/run/settling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/runner/run/coverage.hpp"
#include "harness/runner/run/stepping.hpp"

namespace reprise::harness {
namespace {

constexpr double share_of_time_limit = 0.05;
constexpr int most_trials = 24;
// A run of this cost is made however long the case is.
constexpr double slight_cost = 0.5;
// A trial is given up when it takes this many times what was expected, and the budget is spent.
constexpr double overrun = 2;

std::string settings_text(const std::vector<Setting>& settings) {
  std::string text;
  for (const auto& [key, value] : settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, value);
  return text;
}

struct Overran : std::exception {};
// The cost of an error's estimate is known only as a share of the case's, and the time of a
// resumed case says nothing of that, so only a trial is given up.
enum class Overrun { ends_it, goes_on };

class Settler {
 public:
  Settler(const PreparedCase& prepared, const Scout& scout)
      : first_(prepared),
        scout_(scout),
        budget_(share_of_time_limit * prepared.task().time_limit.value_or(default_time_limit)) {}

  Settled settle(const Arrays& inputs, const Arrays& outputs, double seconds) {
    review(first_.problem(), {inputs, outputs, seconds});
    for (int trials = 0; const Doubt* doubt = first_open_doubt(); ++trials) {
      settled_.open_doubt = doubt->cause;
      if (trials == 0) settled_.first_doubt = doubt->cause;
      if (!can_apply(doubt->remedy) || trials == most_trials) break;
      if (!fits_budget(doubt->cost)) {
        *settled_.open_doubt +=
            fmt::format(". There was no time to try {}: set that, or raise --time-limit",
                        settings_text(doubt->remedy));
        break;
      }
      if (!try_remedy(*doubt)) break;
      settled_.open_doubt.reset();
    }
    for (const Doubt& doubt : settled_.review.doubts) {
      if (&doubt != first_open_doubt()) settled_.review.warnings.push_back(doubt.cause);
    }
    return settled_;
  }

 private:
  struct Result {
    Arrays inputs;
    Arrays outputs;
    double seconds = 0;
  };

  bool is_given(const std::string& name) const { return first_.parameters().given(name); }

  const Doubt* first_open_doubt() const {
    const std::vector<Doubt>& doubts = settled_.review.doubts;
    const auto open =
        std::ranges::find_if(doubts, [&](const Doubt& doubt) { return !is_given(doubt.blamed); });
    return open == doubts.end() ? nullptr : &*open;
  }

  bool can_apply(const std::vector<Setting>& remedy) const {
    return !remedy.empty() && !first_.task().choices.is_final &&
           std::ranges::none_of(remedy,
                                [&](const Setting& setting) { return is_given(setting.key); });
  }

  bool fits_budget(double cost) const { return clock_.seconds() + cost * seconds_ <= budget_; }

  Units units_of(const Problem& problem) const {
    const Units all = cover_all(problem.division).units;
    const bool is_sample = scout_.units.size() < cover_all(first_.problem().division).units.size();
    return is_sample ? scout_.units : all;
  }

  void review(const Problem& problem, const Result& result) {
    seconds_ = result.seconds;
    scout_.announce("reviewing its result", 0);
    settled_.review =
        problem.review({scout_.implementation, result.inputs, result.outputs, units_of(problem),
                        [&](double cost) { return cost <= slight_cost || fits_budget(cost); },
                        [&](const Problem& variant, double cost) -> std::optional<Arrays> {
                          const std::optional<Result> other =
                              run(variant, cost, "estimating its error", Overrun::goes_on);
                          return other ? std::optional(other->outputs) : std::nullopt;
                        }});
  }

  bool try_remedy(const Doubt& doubt) {
    Choices choices{settled_.chosen};
    choices.add(doubt.remedy);
    std::shared_ptr<const PreparedCase> variant;
    try {
      variant = std::make_shared<PreparedCase>(first_.choosing(choices.made));
      variant->require_host_memory();
    } catch (const InputError&) {
      return false;
    }
    const auto result = run(variant->problem(), doubt.cost, "trying " + settings_text(doubt.remedy),
                            Overrun::ends_it);
    if (!result) return false;
    settled_.chosen = choices.made;
    if (scout_.adopt) scout_.adopt(variant, result->inputs, result->outputs);
    review(variant->problem(), *result);
    return true;
  }

  // The case's own arrays, which are about as large, are still held.
  bool has_room_beside_the_case(const Problem& problem, const Plan& plan) const {
    const double working =
        scout_.implementation.processor == Processor::cpu ? plan.working_bytes : 0;
    return 2 * (total_bytes(problem.input_specs()) + 2 * total_bytes(plan.outputs) + working) <
           usable_memory_bytes();
  }

  std::optional<Result> run(const Problem& problem, double cost, const std::string& doing,
                            Overrun overrun_rule) const {
    const double allowed = std::max(overrun * cost * seconds_ + 1, budget_ - clock_.seconds());
    scout_.announce(doing, allowed);
    try {
      const Plan plan = problem.plan(scout_.implementation);
      if (!plan.unsupported.empty() || !has_room_beside_the_case(problem, plan))
        return std::nullopt;
      const Arrays inputs = problem.make_inputs();
      const Arrays own_inputs = plan.convert_inputs ? plan.convert_inputs(inputs) : inputs;
      const std::unique_ptr<Rig> rig = scout_.mount(plan, own_inputs, units_of(problem));
      const Stopwatch clock;
      const double seconds = run_watched(*rig, {[&](double done) {
        scout_.progress(done);
        if (overrun_rule == Overrun::ends_it && clock.seconds() > allowed) throw Overran();
      }});
      return Result{inputs, rig->outputs(), seconds};
    } catch (const std::exception&) {
      // Whether it overran or had no room, the doubt that asked for it stays.
      return std::nullopt;
    }
  }

  const PreparedCase& first_;
  const Scout& scout_;
  double budget_;
  Stopwatch clock_;
  double seconds_ = 0;  // Of the run under review.
  Settled settled_;
};

}  // namespace

void Settled::apply_to(RunRecord& run) const {
  if (run.status != Status::pass && run.status != Status::inconclusive) return;
  run.observables.insert(review.observables.begin(), review.observables.end());
  for (const auto& [name, error] : review.errors) {
    if (run.observables.contains(name) && std::isfinite(error)) run.observables[name].error = error;
  }
  if (!chosen.empty())
    run.diagnosis.push_back(
        fmt::format("found by trial: {} (at first, {})", settings_text(chosen), first_doubt));
  std::ranges::copy(review.notes, std::back_inserter(run.diagnosis));
  for (const std::string& warning : review.warnings) run.diagnosis.push_back("warning: " + warning);
  std::ranges::copy(review.checks, std::back_inserter(run.checks));
  if (open_doubt) {
    run.status = Status::inconclusive;
    run.reason = open_doubt;
  } else if (const auto failed = std::ranges::find_if(review.checks, &Check::failed);
             failed != review.checks.end()) {
    run.status = Status::fail;
    run.reason = failed->detail;
  }
}

Settled settle(const PreparedCase& prepared, const Scout& scout, const Arrays& inputs,
               const Arrays& outputs, double seconds) {
  return Settler(prepared, scout).settle(inputs, outputs, seconds);
}

}  // namespace reprise::harness
