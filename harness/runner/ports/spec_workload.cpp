#include "harness/runner/ports/spec_workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

#include "harness/core/agreement/array_check.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/runner/ports/banner.hpp"
#include "harness/runner/ports/own_problem.hpp"
#include "harness/runner/ports/spec_inputs.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

Port input_maker(const Spec& spec, const UsersCode& reference) {
  return {.program = spec.make_inputs,
          .directory = spec.directory.empty() ? "." : spec.directory,
          .time_limit = reference.port().time_limit};
}

OwnCase case_of(const Spec& spec, const UsersCode& reference, const Porting& porting,
                const Values& values, std::uint64_t seed) {
  const Specs inputs = specs_of(spec.inputs, values);
  const PortCall call{spec.name, values, seed, specs_of(spec.outputs, values)};
  for (const auto& [name, input] : spec.inputs) {
    if (input.file) note_input(*input.file);
    range_of(input, values);  // Refuses a bad one before anything runs.
  }
  return {spec, reference, porting, call, inputs, [=] {
            return make_spec_inputs(spec, inputs, input_maker(spec, reference), call, porting);
          }};
}

std::optional<Arrays> run_another(const OwnCase& own, const Values& values, std::uint64_t seed) {
  try {
    const OwnCase other = case_of(own.spec, own.reference, own.porting, values, seed);
    return try_once(own.reference.plan(other.call, own.porting, other.inputs),
                    own.reference.processor(), other.make_inputs());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Problem spec_problem(const Spec& spec, const UsersCode& reference, const Porting& porting,
                     const Request& request) {
  const OwnCase own = case_of(spec, reference, porting, request.parameters->values(), request.seed);
  Problem problem = own_problem(own);
  problem.port.judge = [own, judge = problem.port.judge,
                        doubt = std::make_shared<std::optional<std::string>>()](
                           const Pairing& seen, std::optional<DType> precision) {
    Verdict verdict = judge(seen, precision);
    if (!all_passed(verdict.checks)) return verdict;
    if (!*doubt) {
      *doubt = why_no_result(own.spec, own.reference.port(), own.call, seen.expected,
                             std::bind_front(run_another, std::cref(own)));
    }
    if (!(*doubt)->empty()) verdict.checks.push_back(undecided("outputs", **doubt).check);
    return verdict;
  };
  problem.random_stream = SplitMix::name;
  if (!spec.make_inputs.empty()) problem.programs = input_maker(spec, reference).files();
  return problem;
}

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
  porting.layouts.try_emplace("");  // It is a spec's, though a study may have no array.
  const UsersCode code(reference, load);
  return {.name = spec.name,
          .parameters = spec.parameters,
          .inputs = inputs,
          .implementations = {{spec.reference ? spec.reference->name : reference_name,
                               Role::reference, code.processor(), false, "Yours"}},
          .prepare = std::bind_front(spec_problem, spec, code, porting),
          .porting = porting};
}

}  // namespace reprise::harness
