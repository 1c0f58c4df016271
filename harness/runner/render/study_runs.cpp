// A study's runs as tables.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "harness/core/report/figures.hpp"
#include "harness/core/report/names.hpp"
#include "harness/core/report/study_run.hpp"
#include "harness/core/support/text.hpp"
#include "harness/runner/cases/sweep.hpp"
#include "harness/runner/claims/scopes.hpp"
#include "harness/runner/render/sections.hpp"
#include "harness/runner/render/study_parts.hpp"

namespace reprise::harness::render {
namespace {

Cell run_status(const RunRecord& run) {
  if (is_swept(run)) return {"swept"};
  return {has_no_outputs(run) ? "not checked" : std::string(name_of(run.status)),
          tone_of(run.status)};
}

bool has_own_time(const RunRecord& run, TimeScope scope) {
  if (scope == TimeScope::printed) return run.scopes.contains(scope::printed);
  return scope == TimeScope::wall || run.processor == Processor::gpu;
}

// A crash's reason ends with the program's last lines.
void add_lines(const std::string& text, std::vector<std::string>& notes) {
  for (const auto line : std::views::split(text, '\n')) {
    if (!line.empty()) notes.emplace_back(line.begin(), line.end());
  }
}

std::vector<std::string> cautions_on(const RunRecord& run) {
  std::vector<std::string> notes = run.diagnosis;
  if (const auto lost = run.unmeasured.find("trace"); lost != run.unmeasured.end())
    notes.push_back("no kernel times: " + lost->second);
  if (run.seconds && run.seconds->throttled_samples > 0)
    notes.push_back(
        fmt::format("{} samples ran at a throttled clock", run.seconds->throttled_samples));
  return notes;
}

bool lacks_a_culprit(const CaseRecord& record) {
  return is_failure(record.status) &&
         std::ranges::none_of(record.runs, is_failure, &RunRecord::status);
}

// A column of dashes says nothing.
void drop_empty_columns(Table& table) {
  for (std::size_t i = table.columns.size(); i-- > table.text_columns;) {
    if (std::ranges::any_of(table.rows, [&](const Row& row) { return row.cells[i].text != "-"; }))
      continue;
    const auto place = static_cast<std::ptrdiff_t>(i);
    table.columns.erase(table.columns.begin() + place);
    for (Row& row : table.rows) row.cells.erase(row.cells.begin() + place);
  }
}

// The report's own ratio leaves out the copies of a library or a function.
std::string wall_speedup_text(const CaseRecord& record, const RunRecord& run) {
  const std::optional<Timing> theirs = time_if_any(record.runs.front(), TimeScope::wall);
  const std::optional<Timing> ours = time_if_any(run, TimeScope::wall);
  if (!run.speedup.over_reference || !theirs || !ours) return "-";
  return rounded(theirs->median / ours->median) + "x";
}

std::string at_case(const CaseRecord& record) {
  return record.params.empty() ? "" : " at " + record.name;
}

std::optional<Timing> time_like(const Trial& trial, const CaseRecord& record, const RunRecord& run,
                                TimeScope scope) {
  const std::vector<CaseRecord>& cases = trial.collection.cases;
  const auto same = std::ranges::find(cases, record.params, &CaseRecord::params);
  const RunRecord* found = same == cases.end() ? nullptr : find_run(*same, run.impl);
  if (found == nullptr || !time_counts(*found) || !has_own_time(*found, scope)) return std::nullopt;
  return time_if_any(*found, scope);
}

}  // namespace

bool time_counts(const RunRecord& run) {
  return run.status == Status::pass || is_swept(run) || has_no_outputs(run);
}

std::vector<TimeScope> scopes_in(const CaseRecord& record) {
  std::vector<TimeScope> scopes;
  for (const TimeScope scope : all_scopes) {
    if (std::ranges::any_of(record.runs, [&](const RunRecord& run) {
          return has_own_time(run, scope) && time_if_any(run, scope);
        }))
      scopes.push_back(scope);
  }
  return scopes;
}

std::optional<Timing> time_if_any(const RunRecord& run, TimeScope scope) {
  try {
    return time_at(run, scope);
  } catch (const Unmeasured&) {
    return std::nullopt;
  }
}

std::vector<std::string> failed_in(const Trial& trial) {
  std::set<std::string> names;
  for (const CaseRecord& record : trial.collection.cases) {
    if (lacks_a_culprit(record)) names.insert(record.name);
    for (const RunRecord& run : record.runs) {
      if (is_failure(run.status)) names.insert(run.impl);
    }
  }
  return {names.begin(), names.end()};
}

Blocks fault_blocks(const Trial& trial) {
  Table table{.caption = "Did not pass",
              .columns = {"implementation", "status", "cases"},
              .text_columns = 3,
              .may_stack = true};
  std::string again;
  // The first case is the smallest, so its diagnosis is the one to read.
  const auto add = [&](const CaseRecord& record, Row row) {
    const auto known = std::ranges::find_if(table.rows, [&](const Row& other) {
      return other.cells[0].text == row.cells[0].text && other.cells[1].text == row.cells[1].text;
    });
    if (again.empty() && row.cells[1].tone == Tone::bad) again = record.repeat;
    if (known != table.rows.end()) {
      known->cells[2].text += ", " + record.name;
      return;
    }
    row.cells.push_back({record.name});
    table.rows.push_back(std::move(row));
  };
  for (const CaseRecord& record : trial.collection.cases) {
    if (lacks_a_culprit(record) || record.status == Status::skipped) {
      Row row{{{"all"}, {std::string(name_of(record.status)), tone_of(record.status)}}};
      add_lines(record.reason.value_or(""), row.notes);
      add(record, row);
      continue;
    }
    for (const RunRecord& run : record.runs) {
      if (time_counts(run) && !run.missing) continue;
      Row row{
          {{run.impl}, time_counts(run) ? Cell{"not measured", Tone::unsure} : run_status(run)}};
      if (!time_counts(run)) add_lines(run.reason.value_or(""), row.notes);
      if (run.missing != run.reason || row.notes.empty())
        add_lines(run.missing.value_or(""), row.notes);
      std::ranges::copy(run.diagnosis, std::back_inserter(row.notes));
      add(record, row);
    }
  }
  if (table.rows.empty()) return {};
  if (again.empty()) return {table};
  return {table, Paragraph{"To see the first failure again:"},
          Paragraph{.text = again, .is_code = true}};
}

Table times_table(const CaseRecord& record) {
  const std::vector<TimeScope> scopes = scopes_in(record);
  Table table{.caption = "Times" + at_case(record),
              .columns = {"implementation", "status"},
              .text_columns = 2,
              .plot = Plot{.unit = "s"},
              .may_stack = true};
  for (const TimeScope scope : scopes) {
    table.columns.push_back(scope_name(scope));
    table.plot->legend.push_back(scope_name(scope));
  }
  table.columns.insert(table.columns.end(), {"copies", "energy", "wall speedup", "error"});
  for (const RunRecord& run : record.runs) {
    Row row{{{run.impl}, run_status(run)}};
    for (const TimeScope scope : scopes) {
      const auto time = has_own_time(run, scope) ? time_if_any(run, scope) : std::nullopt;
      row.cells.push_back({time_text(time)});
      row.marks.emplace_back();
      if (time && time_counts(run)) row.marks.back() = {time->median, time->low, time->high};
    }
    const std::optional<double> error = relative_error_of(run);
    row.cells.insert(
        row.cells.end(),
        {{run.scopes.contains(scope::copy) ? time_text(run.scopes.at(scope::copy)) : "-"},
         {quantity_text(run.energy.joules, "J")},
         {wall_speedup_text(record, run)},
         {error ? small_number_text(error) : "-"}});
    if (time_counts(run)) row.notes = cautions_on(run);
    table.rows.push_back(std::move(row));
  }
  drop_empty_columns(table);
  if (scopes.empty()) table.plot.reset();
  return table;
}

Table checks_table(const CaseRecord& record) {
  Table table{.caption = "Checks" + at_case(record),
              .columns = {"implementation", "check", "result", "error", "limit"},
              .text_columns = 3};
  std::set<std::string> explained;
  for (const RunRecord& run : record.runs) {
    if (has_no_outputs(run)) continue;
    for (const Check& check : run.checks) {
      const Status result = check.passed     ? Status::pass
                            : check.failed() ? Status::fail
                                             : Status::inconclusive;
      Row row{{{run.impl},
               {check.against == Against::oracle
                    ? check.name + ", on its own"
                    : fmt::format("{}, against the {} ({})", check.name, name_of(check.against),
                                  name_of(check.kind))},
               {std::string(name_of(result)), tone_of(result)},
               {small_number_text(check.error)},
               {small_number_text(check.limit)}}};
      if (check.error > 0 && check.limit > 0) {
        const double share = *check.error / check.limit;
        row.marks = {Interval{share, share, share}};
        table.plot = Plot{.legend = {"error over limit"}, .rule = 1};
      }
      if (!check.reason.empty() && explained.insert(check.reason).second)
        row.notes.push_back("Limit: " + check.reason);
      add_lines(check.detail, row.notes);
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

Table kernels_table(const CaseRecord& record, const RunRecord& traced) {
  constexpr std::size_t most_rows = 20;
  const std::vector<KernelTime>& kernels = traced.trace.value().kernels;
  Table table{.caption = traced.impl + at_case(record),
              .columns = {"kernel or copy", "launches", "time", "share"},
              .plot = Plot{.logarithmic = false, .unit = "%", .rule = 100}};
  std::vector<KernelTime> shown;
  for (const KernelTime& kernel : kernels) {
    if (shown.size() <= most_rows) {
      shown.push_back(kernel);
      continue;
    }
    KernelTime& rest = shown.back();
    rest.name = fmt::format("{} others", kernels.size() - most_rows);
    rest.launches += kernel.launches;
    rest.seconds += kernel.seconds;
    rest.share += kernel.share;
  }
  for (const KernelTime& kernel : shown) {
    const double percent = 100 * kernel.share;
    table.rows.push_back({{{.text = kernel.name, .is_code = true},
                           {fmt::format("{:.7g}", kernel.launches)},
                           {format_quantity(kernel.seconds, "s")},
                           {fmt::format("{:.1f}%", percent)}},
                          {Interval{percent, 0, percent}}});
  }
  if (const std::string note = scopes_text(traced); !note.empty() && !shown.empty())
    table.rows.back().notes = {fmt::format("In all: {}.", note)};
  return table;
}

Table times_side_by_side(const std::vector<Trial>& trials, TimeScope scope) {
  Table table{.caption = "By " + scope_name(scope) + " time",
              .columns = {"case", "implementation"},
              .text_columns = 2,
              .plot = Plot{.legend = names_of(trials), .unit = "s"},
              .may_stack = true};
  std::ranges::copy(names_of(trials), std::back_inserter(table.columns));
  std::set<std::pair<Values, std::string>> listed;
  for (const Trial& owner : trials) {
    for (const CaseRecord& record : owner.collection.cases) {
      for (const RunRecord& run : record.runs) {
        if (!time_like(owner, record, run, scope) ||
            !listed.emplace(record.params, run.impl).second)
          continue;
        Row& row = table.rows.emplace_back(Row{{{record.name}, {run.impl}}});
        for (const Trial& trial : trials) {
          const std::optional<Timing> time = time_like(trial, record, run, scope);
          row.cells.push_back({time_text(time)});
          row.marks.emplace_back();
          if (time) row.marks.back() = {time->median, time->low, time->high};
        }
      }
    }
  }
  return table;
}

}  // namespace reprise::harness::render
