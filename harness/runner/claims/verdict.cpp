#include "harness/runner/claims/verdict.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "harness/core/report/conclude.hpp"
#include "harness/core/report/figures.hpp"
#include "harness/core/report/names.hpp"

namespace reprise::harness {
namespace {

// Why a figure cannot be had.
class Unmeasured : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class T>
const T& needed(const std::optional<T>& value, const RunRecord& run, std::string_view what) {
  if (value) return *value;
  throw Unmeasured(fmt::format("the {} of {} was not measured{}", what, run.impl,
                               run.missing ? ": " + *run.missing : ""));
}

const RunRecord* find_run(const CaseRecord& record, const Claim::Text& impl) {
  const auto run = std::ranges::find(record.runs, impl.value_or(""), &RunRecord::impl);
  return run == record.runs.end() ? nullptr : &*run;
}

const RunRecord& passed_run(const CaseRecord& record, const std::string& impl) {
  const RunRecord* run = find_run(record, impl);
  if (run == nullptr) throw Unmeasured(fmt::format("{} was not run in {}", impl, record.label()));
  if (run->status == Status::pass && all_passed(run->checks)) return *run;
  const Status status = run->status == Status::pass ? Status::fail : run->status;
  throw Unmeasured(fmt::format("{} did not pass ({}): {}", impl, name_of(status),
                               run->reason.value_or("a check failed")));
}

Ratio exactly(double value, bool extrapolated = false) {
  return {value, value, value, extrapolated};
}

Ratio against_baseline(const Claim& claim, const RunRecord& run, const RunRecord& baseline) {
  if (const auto mixed = scopes_differ(run, baseline)) throw Unmeasured(*mixed);
  if (claim.quantity == Quantity::energy_ratio) {
    Ratio ratio = exactly(needed(baseline.energy.joules, baseline, "energy") /
                              needed(run.energy.joules, run, "energy"),
                          baseline.seconds && baseline.seconds->extrapolated_by);
    ratio.baseline = baseline.impl;
    return ratio;
  }
  const Timing& theirs = claim.baseline_cores > 1
                             ? needed(baseline.all_cores, baseline, "time on all cores").seconds
                             : needed(baseline.seconds, baseline, "time");
  return needed(speedup_over(theirs, baseline.impl, needed(run.seconds, run, "time")), run, "time");
}

Ratio measure(const Claim& claim, const CaseRecord& record, const Claim::Text& impl) {
  if (!impl) throw Unmeasured("the paper's design is unknown");
  const RunRecord& run = passed_run(record, *impl);
  if (claim.quantity == Quantity::error_percent) {
    const auto error = run.observables.find("error_percent");
    return exactly(
        needed(error == run.observables.end() ? std::nullopt : error->second.value, run, "error"));
  }
  if (claim.quantity == Quantity::throughput) {
    const Timing& seconds = needed(run.seconds, run, "time");
    const double rate = needed(run.throughput, run, "rate").value;
    return {rate, rate * seconds.median / seconds.high, rate * seconds.median / seconds.low,
            seconds.extrapolated_by.has_value()};
  }
  if (!claim.measured_against()) throw Unmeasured("the paper's baseline is unknown");
  return against_baseline(claim, run, passed_run(record, *claim.measured_against()));
}

void take_figures(ClaimVerdict& verdict, const CaseRecord& record) {
  const Claim& claim = verdict.claim;
  const RunRecord* baseline = find_run(record, claim.measured_against());
  const bool over_one_core = baseline != nullptr && baseline->processor == Processor::cpu &&
                             claim.baseline_cores == 1 && claim.quantity == Quantity::speedup;
  for (const bool tuned : {false, true}) {
    const Claim::Text& impl = tuned ? claim.tuned : claim.variant;
    try {
      (tuned ? verdict.tuned : verdict.measured) = measure(claim, record, impl);
    } catch (const Unmeasured& cause) {
      if (!tuned && verdict.reason.empty()) verdict.reason = cause.what();
      continue;
    }
    const RunRecord& run = *find_run(record, impl);
    if (claim.quantity == Quantity::throughput) verdict.unit = run.throughput->unit;
    if (over_one_core) (tuned ? verdict.fairer_tuned : verdict.fairer) = run.speedup;
  }
}

std::string unknown_to_us(const Claim& claim) {
  if (!claim.figure) return "the source gives no figure";
  if (claim.is_ratio() && !claim.baseline) return "the paper's baseline is unknown";
  return claim.variant ? "" : "the paper's design is unknown";
}

std::string settings_text(const Claim& claim) {
  Values chosen;
  for (const Setting& setting : claim.task.settings)
    chosen[setting.key] = claim.parameters.at(setting.key);
  return parameters_text(chosen);
}

std::vector<std::string> differences(const Claim& claim, const Machine& machine,
                                     const CaseRecord& record) {
  std::vector<std::string> found;
  if (claim.hardware && machine.gpu && !is_same_gpu_model(*claim.hardware, machine.gpu->name)) {
    found.push_back(fmt::format("GPU: {} there, {} here", *claim.hardware, machine.gpu->name));
  }
  found.push_back(
      fmt::format("Size: {} there; {} here", claim.size.value_or("unknown"), settings_text(claim)));
  const RunRecord* run = find_run(record, claim.variant ? claim.variant : claim.tuned);
  if (run != nullptr && run->seconds && claim.quantity != Quantity::error_percent) {
    found.push_back(fmt::format(
        "Timing: {} there; resident data, {} here", claim.timing_scope.value_or("unknown"),
        claim.quantity == Quantity::energy_ratio ? "calls back to back" : run->seconds->method));
  }
  if (!claim.hardware) found.emplace_back("GPU: unknown there");
  if (!claim.precision) found.emplace_back("Precision: unknown there");
  if (claim.baseline_cores > 1) {
    found.push_back(
        fmt::format("CPU cores: {} there, {} here", claim.baseline_cores, machine.cores));
  }
  std::ranges::copy(claim.differences, std::back_inserter(found));
  return found;
}

std::vector<std::string> words_in(const std::string& name) {
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(name), !boost::is_alnum());
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || word == "nvidia" || word == "tesla" || word == "geforce";
  });
  return words;
}

}  // namespace

std::string_view name_of(Ruling ruling) {
  return std::array{"reproduced", "not reproduced", "holds here", "does not hold here",
                    "not testable"}[static_cast<std::size_t>(ruling)];
}

bool is_same_gpu_model(const std::string& published, const std::string& device) {
  const std::set<std::string> other_chips{"ti", "super", "black", "laptop", "max", "mig", "ada"};
  const std::vector<std::string> model = words_in(published);
  const std::vector<std::string> name = words_in(device);
  const auto [end_of_model, rest] = std::ranges::mismatch(model, name);
  return !model.empty() && end_of_model == model.end() &&
         std::none_of(rest, name.end(),
                      [&](const auto& word) { return other_chips.contains(word); });
}

const CaseRecord* find_case(const Claim& claim, const std::vector<CaseRecord>& cases) {
  const CaseRecord* found = nullptr;
  for (const CaseRecord& record : cases) {
    const auto agrees = [&](const auto& parameter) {
      const auto theirs = record.params.find(parameter.first);
      return theirs == record.params.end() || theirs->second == parameter.second;
    };
    if (record.workload != claim.workload || record.params.empty()) continue;
    if (!std::ranges::all_of(claim.parameters, agrees)) continue;
    if (found == nullptr || record.name == claim.task.name) found = &record;
  }
  return found;
}

ClaimVerdict judge_claim(const Claim& claim, const Machine& machine,
                         const std::vector<CaseRecord>& cases) {
  ClaimVerdict verdict{.claim = claim, .reason = unknown_to_us(claim)};
  if (const CaseRecord* record = find_case(claim, cases)) {
    take_figures(verdict, *record);
    verdict.differences = differences(claim, machine, *record);
  } else if (verdict.reason.empty()) {
    verdict.reason = machine.gpu ? fmt::format("no case was run with {}", settings_text(claim))
                                 : "no GPU: " + machine.no_gpu_reason.value_or("");
  }
  verdict.lacks_a_run = !verdict.reason.empty() && unknown_to_us(claim).empty();
  if (!verdict.reason.empty()) return verdict;

  const bool is_bound = claim.quantity == Quantity::error_percent;
  const bool holds =
      is_bound ? verdict.measured->low <= *claim.figure : verdict.measured->high >= *claim.figure;
  verdict.marginal = holds && !is_bound && verdict.measured->value < *claim.figure;
  if (machine.gpu && is_same_gpu_model(claim.hardware.value_or(""), machine.gpu->name)) {
    verdict.ruling = holds ? Ruling::reproduced : Ruling::not_reproduced;
  } else {
    verdict.ruling = holds ? Ruling::holds_here : Ruling::does_not_hold_here;
  }
  return verdict;
}

}  // namespace reprise::harness
