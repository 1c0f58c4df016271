// A study's times as curves.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "harness/core/report/figures.hpp"
#include "harness/core/report/study_run.hpp"
#include "harness/runner/cases/sweep.hpp"
#include "harness/runner/render/sections.hpp"
#include "harness/runner/render/study_parts.hpp"

namespace reprise::harness::render {
namespace {

// As size_charts takes them. A sweep's last point stands for it.
std::vector<CaseRecord> timed_at(const std::vector<CaseRecord>& cases, TimeScope scope) {
  std::vector<CaseRecord> timed;
  for (const CaseRecord& record : cases) {
    std::vector<RunRecord>& runs =
        timed.emplace_back(CaseRecord{record.workload, record.name, record.params}).runs;
    for (const RunRecord& run : record.runs) {
      if (!runs.empty() && without_point(runs.back().impl) == without_point(run.impl))
        runs.pop_back();
      runs.push_back({.impl = run.impl,
                      .status = time_counts(run) ? Status::pass : run.status,
                      .seconds = time_if_any(run, scope)});
    }
  }
  return timed;
}

// Where the sizes grow together, the first that tells all cases apart stands for them.
std::vector<Chart> against_size(const std::vector<CaseRecord>& cases, TimeScope scope) {
  const std::string title = "By " + scope_name(scope) + " time";
  std::vector<CaseRecord> timed = timed_at(cases, scope);
  std::vector<Chart> charts = size_charts(timed, title);
  for (const auto& [size, value] : cases.front().params) {
    if (!charts.empty()) break;
    std::set<Values> distinct;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      timed[i].params = cases[i].params;
      std::erase_if(timed[i].params, [&key = size](const auto& one) { return one.first != key; });
      distinct.insert(timed[i].params);
    }
    if (distinct.size() == cases.size())
      charts = size_charts(timed, title + ", as all sizes change");
  }
  return charts;
}

// A curve for each implementation whose runs have a place on the axis.
Chart along_sweeps(const CaseRecord& record, TimeScope scope, const std::string& axis,
                   const std::function<std::optional<double>(const RunRecord&)>& place) {
  Chart chart{.title = fmt::format("By {} time{}", scope_name(scope),
                                   record.params.empty() ? "" : ": " + record.name),
              .x_label = axis,
              .whole_x = false};
  for (const RunRecord& run : record.runs) {
    const std::optional<Timing> time = time_if_any(run, scope);
    const double x = place(run).value_or(0);
    if (!time || !time_counts(run) || !(x > 0)) continue;
    const std::string name = without_point(run.impl);
    if (chart.curves.empty() || chart.curves.back().name != name) chart.curves.push_back({name});
    chart.curves.back().points.push_back(
        {x,
         {time->median, time->low, time->high},
         fmt::format("{}: {}, {} {:.3g}", run.impl, time_text(time), axis, x)});
  }
  return chart;
}

}  // namespace

Gallery study_charts(const Trial& trial) {
  const std::vector<CaseRecord>& cases = trial.collection.cases;
  if (cases.empty()) return {};
  std::set<TimeScope> scopes;
  for (const CaseRecord& record : cases) {
    for (const TimeScope scope : scopes_in(record)) scopes.insert(scope);
  }
  std::vector<Chart> charts;
  for (const TimeScope scope : scopes)
    std::ranges::move(against_size(cases, scope), std::back_inserter(charts));

  // Sweeps are drawn where a claim rests on them, or else in the last case.
  std::map<std::pair<const CaseRecord*, TimeScope>, std::vector<double>> errors;
  std::set<std::tuple<const CaseRecord*, TimeScope, std::string>> settings;
  for (const ClaimVerdict& verdict : trial.verdicts) {
    const Claim& claim = verdict.claim;
    for (const ClaimedCase& wanted : claim.cases) {
      const CaseRecord* record = find_case(wanted, cases);
      if (record == nullptr) continue;
      if (claim.error) errors[{record, *claim.scope}].push_back(*claim.error);
      if (claim.over) settings.emplace(record, *claim.scope, *claim.over);
    }
  }
  if (errors.empty()) {
    for (const TimeScope scope : scopes) errors[{&cases.back(), scope}];
  }
  const auto add_if_swept = [&](Chart chart) {
    if (std::ranges::any_of(chart.curves, [](const Curve& one) { return one.points.size() > 1; }))
      charts.push_back(std::move(chart));
  };
  for (const auto& [where, claimed] : errors) {
    Chart chart = along_sweeps(*where.first, where.second, "relative error", relative_error_of);
    chart.rules = claimed;
    add_if_swept(std::move(chart));
  }
  for (const auto& [record, scope, key] : settings) {
    add_if_swept(along_sweeps(*record, scope, key, [&name = key](const RunRecord& run) {
      return setting_of(run.impl, name);
    }));
  }
  return {.figures = {charts.begin(), charts.end()}};
}

}  // namespace reprise::harness::render
