#include "harness/runner/ports/own_problem.hpp"

#include <algorithm>
#include <cmath>

#include "harness/core/report/study_run.hpp"
#include "harness/runner/ports/expression.hpp"
#include "harness/runner/ports/spec_judge.hpp"

namespace reprise::harness {
namespace {

double count_nan(const Array& array) {
  double count = 0;
  for (std::int64_t i = 0; !is_integer(array.spec().dtype) && i < array.spec().count(); ++i)
    count += std::isnan(array.at(i).real()) ? 1 : 0;
  return count;
}

class OwnProblem {
 public:
  explicit OwnProblem(OwnCase own)
      : spec_(std::move(own.spec)),
        reference_(std::move(own.reference)),
        porting_(std::move(own.porting)),
        inputs_(std::move(own.inputs)),
        make_inputs_(std::move(own.make_inputs)),
        call_(std::move(own.call)),
        judge_(spec_, call_.parameters, std::bind_front(&OwnProblem::rerun, this)) {
    reference_.require_able(call_);
    if (spec_.work.empty()) return;
    stated_work_ = evaluate(spec_.work, call_.parameters, Quotients::real);
    if (!(stated_work_ > 0)) throw InputError("\"work\" must be more than 0");
  }

  void declare(Problem& problem) {
    problem.inputs(inputs_, make_inputs_);
    problem.adjust = [this](const Implementation&, Plan& plan) { plan = reference_plan(); };
    problem.check(std::bind_front(&OwnProblem::check_for_nan, this));
    problem.port = {.outputs = call_.outputs,
                    .judge = std::bind_front(&SpecJudge::verdict, &judge_)};
  }

 private:
  Plan reference_plan() const {
    Plan plan = reference_.plan(call_, porting_, inputs_);
    for (const Specs& specs : {inputs_, plan.outputs}) {
      for (const auto& [name, array] : specs)
        plan.work.amount = std::max(plan.work.amount, static_cast<double>(array.count()));
    }
    plan.work = {
        spec_.work.empty() ? std::max(1.0, plan.work.amount) : stated_work_,
        (spec_.unit.empty() ? "elements" : spec_.unit) + (spec_.unit.ends_with("/s") ? "" : "/s"),
        {{resource::read, total_bytes(inputs_)}, {resource::write, total_bytes(plan.outputs)}}};
    return plan;
  }

  // The user's reference has no oracle. NaN may be a mask, or what is left of a run that blew up.
  void check_for_nan(const Evidence& evidence, Verdict& verdict) const {
    if (spec_.outputs.empty()) verdict.add(nothing_checked());
    const bool is_given_nan = std::ranges::any_of(
        evidence.inputs, [](const auto& input) { return count_nan(input.second) > 0; });
    for (const auto& [name, array] : evidence.outputs) {
      const double count = std::max(1.0, static_cast<double>(array.spec().count()));
      const bool is_masked =
          is_given_nan || std::isnan(spec_.outputs.at(name).fill_value.value_or(0));
      verdict.checks.push_back(check_bound(
          name, Against::oracle, count_nan(array),
          {is_masked ? 1 - 0.5 / count : 0.5, count, "the share of NaN"},
          name +
              (is_masked
                   ? " holds only NaN"
                   : R"( holds NaN in most places; if those are missing values, say "fill_value": "nan")")));
    }
  }

  std::optional<Arrays> rerun(const Arrays& inputs, const Values& parameters) const {
    PortCall call = call_;
    call.parameters = parameters;
    return try_once(reference_.plan(call, porting_, inputs_), reference_.processor(),
                    clone(inputs));
  }

  Spec spec_;
  UsersCode reference_;
  Porting porting_;
  Specs inputs_;
  std::function<Arrays()> make_inputs_;
  PortCall call_;
  SpecJudge judge_;
  double stated_work_ = 0;
};

}  // namespace

Check nothing_checked() {
  return undecided(no_outputs, "no output was checked, as the study names none").check;
}

Problem own_problem(OwnCase own) {
  return Problem::of<OwnProblem>(std::move(own));
}

}  // namespace reprise::harness
