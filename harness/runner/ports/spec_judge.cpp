#include "harness/runner/ports/spec_judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <regex>

#include "harness/core/agreement/diagnosis.hpp"
#include "harness/runner/ports/expression.hpp"
#include "harness/runner/text/table_check.hpp"
#include "harness/runner/text/text_check.hpp"

namespace reprise::harness {
namespace {

constexpr double least_operations = 16;
constexpr int least_rounds = 2;
constexpr int most_rounds = 6;
// More rounds would not widen a limit by so much.
constexpr double hopeless_strain = 100;

bool has_passed(const Agreements& parts) {
  return parts.front().check.passed;
}

// Whether it was written as FP32: no value has more bits, and some use the last few.
bool holds_singles(const Array& array) {
  if (array.spec().dtype != DType::f64) return false;
  constexpr std::uint64_t past_single = (std::uint64_t{1} << 29) - 1;
  std::uint64_t bits = 0;
  for (const double value : array.values<double>())
    bits |= std::isfinite(value) && (value != std::trunc(value) || std::abs(value) > 0x1p24)
                ? std::bit_cast<std::uint64_t>(value)
                : 0;
  return (bits & past_single) == 0 && (bits >> 29 & 0xf) != 0;
}

// Advice names validate's options, which a study has as keys.
void name_keys(std::string& advice) {
  static const std::vector<std::pair<std::regex, const char*>> keys{
      {std::regex("--ignore PATTERN"), R"("ignore": ["PATTERN"])"},
      {std::regex(R"(--precision (\w+))"), R"("precision": "$1")"},
      {std::regex(R"((\d) --atol (?=\d))"), R"($1, "atol": )"},
      {std::regex(R"(--(rtol|atol|tolerance) (?=\d))"), R"("$1": )"},
      {std::regex("--(rtol|atol)"), R"("$1")"}};
  for (const auto& [option, key] : keys) advice = std::regex_replace(advice, option, key);
}

}  // namespace

Accuracy accuracy_of(const SpecArray& output, std::optional<DType> precision) {
  const bool is_log = output.layout.format == FileFormat::verbatim;
  return {.precision = is_integer(output.dtype) ? output.dtype : precision.value_or(output.dtype),
          .allowance =
              is_log && output.check == SpecCheck::exact ? Allowance{.rtol = 0} : output.allowance,
          .stated_operations = output.operations,
          .may_be_single = is_log && !precision && output.dtype == DType::f64};
}

void add_fill(const SpecArray& output, Variable& variable) {
  if (!output.fill_value) return;
  const DType stored = is_integer(variable.spec.dtype) ? DType::f64 : variable.spec.dtype;
  variable.fills.push_back(
      Array::of<double>({}, {*output.fill_value}).converted(stored).at(0).real());
}

Agreements judge_output(const Spec& spec, const std::string& name, const Array& got,
                        const Array& expected, const Accuracy& accuracy) {
  const SpecArray& output = spec.outputs.at(name);
  if (output.layout.format == FileFormat::verbatim)
    return judge_text(name, got.bytes(), expected.bytes(), accuracy, LineFilter(spec.ignore));
  if (output.check == SpecCheck::exact) {
    Agreement exact{.check = check_exact(name, Against::reference, got, expected),
                    .real_values = expected.spec().count()};
    if (exact.check.passed || got.spec() != expected.spec()) return {exact};
    const Diagnosis finding = diagnose(name, got, expected, output.dtype);
    return {{exact.check, finding.sentences, finding.picture}};
  }
  if (output.layout.format == FileFormat::text || output.digits)
    return judge_table(name, got, expected, accuracy, output.digits);
  Variable wanted = in_memory(name, expected);
  add_fill(output, wanted);
  return {judge_array(name, in_memory(name, got), wanted, accuracy)};
}

Verdict SpecJudge::verdict(const Pairing& evidence, std::optional<DType> precision) {
  Verdict verdict;
  for (const auto& [name, output] : spec_.outputs) {
    if (output.estimated()) continue;
    const bool is_single =
        !precision && !output.is_typed && holds_singles(evidence.expected.at(name));
    for (Agreement& part :
         judge(name, evidence, accuracy_of(output, is_single ? DType::f32 : precision))) {
      verdict.checks.push_back(part.check);
      std::ranges::move(part.diagnosis, std::back_inserter(verdict.diagnosis));
      if (!part.picture.empty()) verdict.error_pictures[name] = std::move(part.picture);
    }
  }
  if (spec_.implementations.empty()) return verdict;
  for (Check& check : verdict.checks) name_keys(check.detail);
  std::ranges::for_each(verdict.diagnosis, name_keys);
  return verdict;
}

// A whole number that shapes no array may count steps.
double SpecJudge::with_steps(double operations, const std::string& output, Spread& spread) const {
  for (const auto& [name, value] : parameters_) {
    const auto* count = std::get_if<std::int64_t>(&value);
    if (count == nullptr || static_cast<double>(*count) <= operations) continue;
    Values others = parameters_;
    others[name] = *count + 1024;
    const auto is_shaped = [&](const auto& entry) {
      return std::ranges::any_of(entry.second.shape, [&](const std::string& extent) {
        return !extent.empty() && evaluate(extent, others, Quotients::real) !=
                                      evaluate(extent, parameters_, Quotients::real);
      });
    };
    if (std::ranges::none_of(spec_.inputs, is_shaped) &&
        std::ranges::none_of(spec_.outputs, is_shaped) && spread.counts_steps(name, output))
      operations = static_cast<double>(*count);
  }
  return operations;
}

// Along an axis, or over all that an input has for each element of the output.
double SpecJudge::longest_sum(const std::string& name, const Pairing& evidence) const {
  const auto outputs =
      static_cast<double>(std::max<std::int64_t>(1, evidence.expected.at(name).spec().count()));
  double most = 1;
  for (const std::string& size : spec_.sizes)
    most = std::max(most, static_cast<double>(std::get<std::int64_t>(parameters_.at(size))));
  for (const Arrays* arrays : {&evidence.inputs, &evidence.expected}) {
    for (const auto& [other, array] : *arrays) {
      if (array.spec().dtype == DType::u8) continue;
      most = std::max(most, static_cast<double>(array.spec().count()) / outputs);
      for (const std::int64_t side : array.spec().shape)
        most = std::max(most, static_cast<double>(side));
    }
  }
  return most;
}

// Files that the spec does not describe cannot be moved, and may be ill-conditioned.
void SpecJudge::doubt_unmeasured(Agreements& parts, const Arrays& inputs, DType precision) const {
  if (inputs.size() == spec_.inputs.size()) return;
  for (Agreement& part : parts) {
    if (!part.check.failed() ||
        !(part.check.error.value_or(1) < 4 * std::sqrt(roundoff_of(precision))))
      continue;
    part.check.undecided = true;
    part.check.detail +=
        R"(. The limit could not be measured: describe the files of make_inputs under "inputs", or give --rtol)";
  }
}

// From the strictest limit on, each step takes more runs of the reference and allows a little more.
Agreements SpecJudge::judge(const std::string& name, const Pairing& evidence, Accuracy accuracy) {
  const SpecArray& output = spec_.outputs.at(name);
  const Array& got = evidence.outputs.at(name);
  const auto judged = [&] {
    return judge_output(spec_, name, got, evidence.expected.at(name), accuracy);
  };
  if (output.check == SpecCheck::exact || output.layout.format == FileFormat::verbatim ||
      accuracy.allowance.is_set())
    return judged();
  accuracy.likely_operations = least_operations;
  Agreements parts = judged();
  if (has_passed(parts) || !parts.front().check.error) return parts;

  Spread& spread = spreads_
                       .try_emplace(roundoff_of(accuracy.precision), evidence.inputs, parameters_,
                                    evidence.expected, accuracy.precision, rerun_)
                       .first->second;
  if (const std::string coarser = spread.coarser_precision(name, got);
      !coarser.empty() && !output.digits) {
    parts.resize(1);
    Check& check = parts.front().check;
    check.undecided = false;
    check.detail.resize(std::min(check.detail.size(), check.detail.find(". ")));
    parts.front().diagnosis.push_back(
        fmt::format("{} has the errors that the reference makes if its inputs are rounded to {}; "
                    "if that is meant, declare --precision {}",
                    name, coarser == "tf32" ? "tf32 or f16" : coarser, coarser));
    return parts;
  }
  const double longest = longest_sum(name, evidence);
  accuracy.likely_operations =
      with_steps(std::max(least_operations, std::min(longest, spread.fan(name).value_or(longest))),
                 name, spread);
  for (int rounds = spread.rounds();; ++rounds) {
    if (rounds > 0) accuracy.measured = spread.of(name);
    parts = judged();
    const bool is_hopeless = rounds >= least_rounds && !spread.is_chaotic(name) &&
                             strain(parts.front().check).second > hopeless_strain;
    if ((has_passed(parts) && (!spread.is_chaotic(name) || rounds >= least_rounds)) ||
        is_hopeless || rounds == most_rounds || !spread.widen())
      break;
  }
  if (!accuracy.measured) doubt_unmeasured(parts, evidence.inputs, accuracy.precision);
  return parts;
}

}  // namespace reprise::harness
