#include "harness/runner/claims/study_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/core/report/ratios.hpp"
#include "harness/core/report/study_run.hpp"
#include "harness/core/support/printed.hpp"
#include "harness/runner/cases/sweep.hpp"
#include "harness/runner/claims/scopes.hpp"
#include "harness/runner/claims/sweeps.hpp"

namespace reprise::harness {
namespace {

// FP32's rounding may leave so much, at any setting.
constexpr double small_error = 1e-5;

std::optional<double> error_of(const RunRecord& run) {
  return run.role == Role::reference ? 0 : relative_error_of(run);
}

// One implementation of a claim, in one case and at one scope.
class Side {
 public:
  Side(const Claim& claim, const CaseRecord& record, std::string name, TimeScope scope)
      : claim_(claim), record_(record), name_(std::move(name)), scope_(scope) {}

  // The run that stands for it, with the time that counts.
  TimedPoint time() const {
    if (!claim_.error) return {name_, 0, time_at(usable(name_), scope_)};
    const std::optional<TimeAtError> found = time_at_error(points(error_of), *claim_.error);
    if (!found) {
      throw Unmeasured(fmt::format("{} does not reach an error of {:g}: add a finer setting", name_,
                                   *claim_.error));
    }
    if (name_ == claim_.baseline && found->point.impl != name_ && !found->is_bracketed) {
      throw Unmeasured(
          fmt::format("every setting of {} is more accurate than {:g}, which would flatter the "
                      "claim: add a coarser one",
                      name_, *claim_.error));
    }
    return found->point;
  }

  std::pair<double, double> range_of_errors() const {
    const std::vector<TimedPoint> found = points(error_of);
    if (found.empty()) throw Unmeasured(fmt::format("no result of {} is finite", name_));
    const auto [least, most] = std::ranges::minmax(found, {}, &TimedPoint::x);
    return {least.x, most.x};
  }

  // No point is held to the rule of agreement, so all that shows a wrong program is the trend.
  std::vector<TimedPoint> along_its_sweep() const {
    if (const auto [least, most] = range_of_errors(); least > std::max(small_error, most / 2)) {
      throw Unmeasured(fmt::format(
          "{} may be wrong: its error does not fall below {:.2g} along its sweep", name_, least));
    }
    return points([this](const RunRecord& run) {
      return error_of(run) ? setting_of(run.impl, *claim_.over) : std::nullopt;
    });
  }

 private:
  const RunRecord& usable(const std::string& impl) const {
    const RunRecord* run = find_run(record_, impl);
    const bool is_unjudged =
        run != nullptr && (is_swept(*run) || (claim_.is_unchecked && has_no_outputs(*run)));
    return is_unjudged ? *run : passed_run(record_, impl);
  }

  // A point that was not timed is not passed over, as it might have been the fastest.
  template <class Place>
  std::vector<TimedPoint> points(const Place& place) const {
    std::vector<TimedPoint> found;
    if (find_side(record_, name_) == nullptr) usable(name_);
    for (const RunRecord& run : record_.runs) {
      if (without_point(run.impl) != name_) continue;
      const Timing seconds = time_at(usable(run.impl), scope_);
      if (const std::optional<double> x = place(run)) found.push_back({run.impl, *x, seconds});
    }
    return found;
  }

  const Claim& claim_;
  const CaseRecord& record_;
  std::string name_;
  TimeScope scope_;
};

Ratio exponent_of(const Claim& claim, const std::vector<CaseRecord>& cases, const std::string& name,
                  TimeScope scope) {
  std::vector<TimedPoint> points;
  const RunRecord* first = find_side(cases.front(), name);
  if (first != nullptr && first->impl.starts_with(fmt::format("{}[{}=", name, *claim.over))) {
    points = Side(claim, cases.front(), name, scope).along_its_sweep();
  } else {
    for (const CaseRecord& record : cases) {
      points.push_back(Side(claim, record, name, scope).time());
      const auto size = record.params.find(*claim.over);
      points.back().x =
          size == record.params.end() ? 0 : printed_number(to_string(size->second)).value_or(0);
    }
  }
  const std::optional<Ratio> slope = slope_of(points);
  if (!slope) throw Unmeasured(fmt::format("an exponent needs three values of {}", *claim.over));
  return *slope;
}

Ratio figure_at(const Claim& claim, const std::vector<CaseRecord>& cases, TimeScope scope) {
  const CaseRecord& record = cases.back();
  const RunRecord* variant = find_side(record, claim.variant);
  const RunRecord* baseline = find_side(record, claim.baseline);
  if (scope == TimeScope::wall && variant != nullptr && variant->seconds && baseline != nullptr &&
      baseline->seconds) {
    if (const auto mixed = scopes_differ(*variant, *baseline))
      throw Unmeasured(*mixed + R"(: give the claim another "scope")");
  }
  if (claim.is_a_slope()) {
    Ratio ours = exponent_of(claim, cases, *claim.variant, scope);
    if (!claim.baseline) return ours;
    const Ratio theirs = exponent_of(claim, cases, *claim.baseline, scope);
    return {std::exp2(theirs.value - ours.value), std::exp2(theirs.low - ours.high),
            std::exp2(theirs.high - ours.low), false, *claim.baseline};
  }
  const TimedPoint ours = Side(claim, record, *claim.variant, scope).time();
  if (!(ours.seconds.low > 0))
    throw Unmeasured(fmt::format("the time of {} is too short to resolve", ours.impl));
  if (claim.quantity == Quantity::speedup) {
    return speedup_over(Side(claim, record, *claim.baseline, scope).time().seconds, *claim.baseline,
                        ours.seconds)
        .value();
  }
  const RunRecord& run = *find_run(record, ours.impl);
  const double work = run.throughput.value().value * run.seconds->median;
  return {work / ours.seconds.median, work / ours.seconds.high, work / ours.seconds.low};
}

// The claim's, and those at which a side has a time of its own.
std::set<TimeScope> scopes_to_show(const Claim& claim, const CaseRecord& record) {
  std::set<TimeScope> scopes{TimeScope::wall, *claim.scope};
  for (const RunRecord* run :
       {find_side(record, claim.variant), find_side(record, claim.baseline)}) {
    if (run == nullptr) continue;
    if (run->processor == Processor::gpu) scopes.insert({TimeScope::span, TimeScope::kernel});
    if (run->scopes.contains(scope::printed)) scopes.insert(TimeScope::printed);
  }
  return scopes;
}

std::vector<std::string> remarks_on(const Claim& claim, const CaseRecord& record, int cores) {
  std::vector<std::string> remarks;
  std::vector<const RunRecord*> runs;
  for (const Claim::Text& name : {claim.variant, claim.baseline}) {
    if (!name) continue;
    if (!claim.error) {
      runs.push_back(find_side(record, name));
      if (!is_swept(*runs.back())) continue;
      const auto [least, most] = Side(claim, record, *name, *claim.scope).range_of_errors();
      remarks.push_back(fmt::format("Accuracy: {} has errors from {:.2g} to {:.2g} along its sweep",
                                    *name, least, most));
      continue;
    }
    const TimedPoint point = Side(claim, record, *name, *claim.scope).time();
    runs.push_back(find_run(record, point.impl));
    remarks.push_back(
        fmt::format("Accuracy: {} has an error of {:.2g}{}", point.impl, point.x,
                    !is_swept(*runs.back()) ? ", and no setting to trade it for time"
                    : point.seconds.median == time_at(*runs.back(), *claim.scope).median
                        ? ""
                        : fmt::format(", and its time at {:g} is interpolated", *claim.error)));
  }
  std::ranges::move(
      what_is_left_out(*runs.front(), runs.size() > 1 ? runs.back() : nullptr, *claim.scope, cores),
      std::back_inserter(remarks));
  return remarks;
}

}  // namespace

const RunRecord* find_side(const CaseRecord& record, const Claim::Text& name) {
  const auto run = std::ranges::find_if(
      record.runs, [&](const RunRecord& one) { return without_point(one.impl) == name; });
  return run == record.runs.end() ? nullptr : &*run;
}

CaseFigures study_figures(const Claim& claim, const std::vector<CaseRecord>& cases, int cores) {
  const CaseRecord& record = cases.back();
  if (claim.quantity == Quantity::error_percent || claim.quantity == Quantity::energy_ratio)
    return figures_in(claim, record);
  CaseFigures figures{.name = cases.size() == 1 ? record.name
                                                : cases.front().name + " to " + record.name};
  for (const TimeScope scope : scopes_to_show(claim, record)) {
    try {
      figures.by_scope[scope] = figure_at(claim, cases, scope);
    } catch (const Unmeasured& cause) {
      if (scope == claim.scope) figures.reason = cause.what();
    }
  }
  if (!figures.by_scope.contains(*claim.scope)) return figures;
  figures.measured = figures.by_scope.at(*claim.scope);
  figures.remarks = remarks_on(claim, record, cores);
  if (claim.quantity == Quantity::throughput) {
    const std::string impl = Side(claim, record, *claim.variant, *claim.scope).time().impl;
    figures.unit = find_run(record, impl)->throughput.value().unit;
  }
  return figures;
}

}  // namespace reprise::harness
