#include "harness/runner/ports/spec_workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/runner/ports/spec_inputs.hpp"
#include "harness/runner/ports/spec_judge.hpp"
#include "harness/runner/ports/users_code.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

// Its failures say nothing about the port.
template <class Action>
auto as_the_reference(const Action& action) {
  try {
    return action();
  } catch (const PortFailure& failure) {
    throw InputError(fmt::format("the reference failed: {}", failure.what()));
  }
}

class ReferenceRunner : public Runner {
 public:
  explicit ReferenceRunner(std::unique_ptr<Runner> code) : code_(std::move(code)) {}

  void run() override {
    as_the_reference([&] { code_->run(); });
  }
  std::map<std::string, double> timings() const override { return code_->timings(); }
  Arrays loose_outputs() const override { return code_->loose_outputs(); }

 private:
  std::unique_ptr<Runner> code_;
};

double count_nan(const Array& array) {
  double count = 0;
  for (std::int64_t i = 0; !is_integer(array.spec().dtype) && i < array.spec().count(); ++i)
    count += std::isnan(array.at(i).real()) ? 1 : 0;
  return count;
}

class OwnProblem {
 public:
  OwnProblem(Spec spec, UsersCode reference, Porting porting, const Parameters& parameters,
             std::uint64_t seed)
      : spec_(std::move(spec)),
        reference_(std::move(reference)),
        porting_(std::move(porting)),
        inputs_(specs_of(spec_.inputs, parameters)),
        call_{spec_.name, parameters.values(), seed, specs_of(spec_.outputs, parameters)},
        judge_(spec_, call_.parameters, std::bind_front(&OwnProblem::rerun, this)) {
    reference_.require_able(call_);
    for (const auto& [name, input] : spec_.inputs) {
      if (input.file) note_input(*input.file);
      range_of(input, call_.parameters);  // Refuses a bad one before anything runs.
    }
  }

  void declare(Problem& problem) {
    problem.inputs(inputs_,
                   [this] { return make_spec_inputs(spec_, inputs_, maker(), call_, porting_); });
    problem.random_stream = SplitMix::name;
    if (!spec_.make_inputs.empty()) problem.programs = maker().files();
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
        std::max(1.0, plan.work.amount),
        "elements/s",
        {{resource::read, total_bytes(inputs_)}, {resource::write, total_bytes(plan.outputs)}}};
    plan.set_up = [set_up = plan.set_up](const Bindings& bindings) {
      return std::make_unique<ReferenceRunner>(as_the_reference([&] { return set_up(bindings); }));
    };
    return plan;
  }

  // The user's reference has no oracle. NaN may be a mask, or what is left of a run that blew up.
  void check_for_nan(const Evidence& evidence, Verdict& verdict) const {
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

  Port maker() const {
    return {.program = spec_.make_inputs,
            .directory = spec_.directory.empty() ? "." : spec_.directory,
            .time_limit = reference_.port().time_limit};
  }

  std::optional<Arrays> rerun(const Arrays& inputs, const Values& parameters) const {
    PortCall call = call_;
    call.parameters = parameters;
    try {
      return run_once(reference_.plan(call, porting_, inputs_), reference_.processor(),
                      clone(inputs));
    } catch (const PortFailure&) {
      return std::nullopt;
    } catch (const PortDeclined&) {
      return std::nullopt;
    }
  }

  Spec spec_;
  UsersCode reference_;
  Porting porting_;
  Specs inputs_;
  PortCall call_;
  SpecJudge judge_;
};

}  // namespace

Workload spec_workload(const Spec& spec, const Port& reference, bool load) {
  Porting porting{
      .sizes = spec.sizes, .runs_in_outputs = spec.runs_in_outputs, .ignore = spec.ignore};
  std::vector<ArrayHelp> inputs;
  for (const auto& [name, input] : spec.inputs) {
    porting.layouts[name] = input.layout;
    inputs.push_back(
        {name, fmt::format("{} ({})", name_of(input.dtype), fmt::join(input.shape, ", "))});
  }
  for (const auto& [name, output] : spec.outputs) {
    porting.layouts[name] = output.layout;
    if (output.estimated())
      porting.estimates.push_back({name, output.margin, output.check == SpecCheck::histogram});
  }
  const UsersCode code(reference, load);
  return {.name = spec.name,
          .parameters = spec.parameters,
          .inputs = inputs,
          .implementations = {{"reference", Role::reference, code.processor(), false, "Yours"}},
          .prepare =
              [=](const Request& request) {
                return Problem::of<OwnProblem>(spec, code, porting, *request.parameters,
                                               request.seed);
              },
          .porting = porting};
}

}  // namespace reprise::harness
