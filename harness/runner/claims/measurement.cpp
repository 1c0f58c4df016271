#include "harness/runner/claims/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/report/names.hpp"
#include "harness/core/report/ratios.hpp"
#include "harness/core/report/study_run.hpp"
#include "harness/runner/claims/scopes.hpp"

namespace reprise::harness {
namespace {

template <class T>
const T& needed(const std::optional<T>& value, const RunRecord& run, std::string_view what) {
  if (value) return *value;
  throw Unmeasured(fmt::format("the {} of {} was not measured{}", what, run.impl,
                               run.missing ? ": " + *run.missing : ""));
}

bool has_passed(const RunRecord& run) {
  return run.status == Status::pass && all_passed(run.checks);
}

const Timing& baseline_time(const Claim& claim, const RunRecord& baseline) {
  return claim.baseline_cores == 1
             ? needed(baseline.seconds, baseline, "time")
             : needed(baseline.all_cores, baseline, "time on all cores").seconds;
}

// A run whose time was spoilt is not passed over, as the next fastest would flatter the claim.
const RunRecord& fastest_cpu_run(const Claim& claim, const CaseRecord& record) {
  std::vector<const RunRecord*> runs;
  for (const RunRecord& run : record.runs) {
    const bool is_timed =
        claim.baseline_cores == 1 ? run.seconds.has_value() : run.all_cores.has_value();
    if (run.processor == Processor::cpu && has_passed(run) && (is_timed || run.missing))
      runs.push_back(&run);
  }
  if (runs.empty()) throw Unmeasured("no CPU run passed and was timed in " + record.label());
  return *std::ranges::min(runs, {},
                           [&](const RunRecord* run) { return baseline_time(claim, *run).median; });
}

// A report of release 1.0 has no interval.
Ratio joules_of(const RunRecord& run) {
  if (!run.energy.joules && run.energy.reason) {
    throw Unmeasured(
        fmt::format("the energy of {} was not measured: {}", run.impl, *run.energy.reason));
  }
  const double joules = needed(run.energy.joules, run, "energy");
  const Ratio interval{joules, std::min(joules, run.energy.low.value_or(joules)),
                       std::max(joules, run.energy.high.value_or(joules))};
  if (!(interval.low > 0))
    throw Unmeasured(fmt::format("the energy of {} is too small to resolve", run.impl));
  return interval;
}

Ratio against_baseline(const Claim& claim, const RunRecord& run, const RunRecord& baseline) {
  if (const auto mixed = scopes_differ(run, baseline)) throw Unmeasured(*mixed);
  if (claim.quantity == Quantity::energy_ratio) {
    const Ratio theirs = joules_of(baseline);
    const Ratio ours = joules_of(run);
    return {theirs.value / ours.value, theirs.low / ours.high, theirs.high / ours.low,
            baseline.seconds && baseline.seconds->extrapolated_by, baseline.impl};
  }
  return needed(
      speedup_over(baseline_time(claim, baseline), baseline.impl, needed(run.seconds, run, "time")),
      run, "time");
}

Ratio quantity_of(const Claim& claim, const CaseRecord& record, const Claim::Text& impl) {
  if (!impl) throw Unmeasured("the paper's design is unknown");
  const RunRecord& run = passed_run(record, *impl);
  if (claim.quantity == Quantity::error_percent) {
    const auto found = run.observables.find(error_percent);
    const double error =
        needed(found == run.observables.end() ? std::nullopt : found->second.value, run, "error");
    return {error, error, error};
  }
  if (claim.quantity == Quantity::throughput) {
    const Timing& seconds = needed(run.seconds, run, "time");
    const double rate = needed(run.throughput, run, "rate").value;
    return {rate, rate * seconds.median / seconds.high, rate * seconds.median / seconds.low,
            seconds.extrapolated_by.has_value()};
  }
  const Claim::Text& baseline = claim.measured_against();
  if (!baseline) throw Unmeasured("the paper's baseline is unknown");
  return against_baseline(
      claim, run,
      baseline == fastest_cpu ? fastest_cpu_run(claim, record) : passed_run(record, *baseline));
}

}  // namespace

const CaseRecord* find_case(const ClaimedCase& wanted, const std::vector<CaseRecord>& cases) {
  const CaseRecord* found = nullptr;
  for (const CaseRecord& record : cases) {
    const auto agrees = [&](const auto& parameter) {
      const auto theirs = record.params.find(parameter.first);
      return theirs == record.params.end() || theirs->second == parameter.second;
    };
    if (record.workload != wanted.task.workload ||
        record.params.empty() != wanted.parameters.empty())
      continue;
    if (!std::ranges::all_of(wanted.parameters, agrees)) continue;
    if (found == nullptr || record.name == wanted.task.name) found = &record;
  }
  return found;
}

const RunRecord* find_run(const CaseRecord& record, const Claim::Text& impl) {
  const auto run = std::ranges::find(record.runs, impl.value_or(""), &RunRecord::impl);
  return run == record.runs.end() ? nullptr : &*run;
}

const RunRecord& passed_run(const CaseRecord& record, const std::string& impl) {
  const RunRecord* run = find_run(record, impl);
  if (run == nullptr) throw Unmeasured(fmt::format("{} was not run in {}", impl, record.label()));
  if (has_passed(*run)) return *run;
  if (run->status == Status::skipped && record.status == Status::error && record.reason)
    throw Unmeasured(fmt::format("{} did not pass, as its case failed: {}", impl, *record.reason));
  const Status status = run->status == Status::pass ? Status::fail : run->status;
  throw Unmeasured(fmt::format("{} did not pass ({}): {}", impl, name_of(status),
                               run->reason.value_or("a check failed")));
}

CaseFigures figures_in(const Claim& claim, const CaseRecord& record) {
  CaseFigures figures{.name = record.name};
  const bool over_one_core =
      claim.is_over_a_cpu && claim.baseline_cores == 1 && claim.quantity == Quantity::speedup;
  for (const bool tuned : {false, true}) {
    const Claim::Text& impl = tuned ? claim.tuned : claim.variant;
    try {
      (tuned ? figures.tuned : figures.measured) = quantity_of(claim, record, impl);
    } catch (const Unmeasured& cause) {
      if (!tuned) figures.reason = cause.what();
      continue;
    }
    const RunRecord& run = *find_run(record, impl);
    if (claim.quantity == Quantity::throughput) figures.unit = run.throughput->unit;
    if (over_one_core) (tuned ? figures.fairer_tuned : figures.fairer) = run.speedup;
  }
  return figures;
}

}  // namespace reprise::harness
