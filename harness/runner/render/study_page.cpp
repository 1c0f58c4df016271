// The order of a study's page and of its brief, and its outcome.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>

#include "harness/core/report/figures.hpp"
#include "harness/runner/render/claims_text.hpp"
#include "harness/runner/render/sections.hpp"
#include "harness/runner/render/study_parts.hpp"

namespace reprise::harness::render {
namespace {

void append(Blocks& blocks, Blocks more) {
  std::ranges::move(more, std::back_inserter(blocks));
}

Blocks if_filled(Table table) {
  return table.rows.empty() ? Blocks() : Blocks{std::move(table)};
}

// Empty if there is nothing to explain.
Blocks explained(const std::string& explanation, Blocks blocks) {
  if (!blocks.empty()) blocks.emplace(blocks.begin(), Paragraph{explanation});
  return blocks;
}

// The points of a sweep are held to nothing, so they do not count.
bool all_agree(const std::vector<CaseRecord>& cases) {
  return !cases.empty() && std::ranges::all_of(cases, [](const CaseRecord& record) {
    return record.status == Status::pass &&
           std::ranges::count(record.runs, Status::pass, &RunRecord::status) > 1;
  });
}

std::vector<Paragraph> outcome_of(const Study& study, const Trial& trial) {
  std::vector<Paragraph> lines;
  if (!trial.verdicts.empty()) lines.push_back(claims_summary(trial.verdicts));
  for (const Report& report : trial.collection.reports) {
    if (report.interrupted)
      lines.push_back(
          {fmt::format("Interrupted by {}: the report is partial.", *report.interrupted),
           Tone::bad});
  }
  if (const std::vector<std::string> failed = failed_in(trial); !failed.empty())
    lines.push_back({fmt::format("Wrong or failed: {}.", fmt::join(failed, ", ")), Tone::bad});
  if (all_agree(trial.collection.cases))
    lines.push_back({"Every output that is held to the reference's agrees with it."});
  if (const auto edit = edit_of_the_study(study, trial)) lines.push_back({*edit, Tone::unsure});
  for (const std::string& doubt : trial.doubts)
    lines.push_back({fmt::format("Inconclusive: {}.", doubt), Tone::unsure});
  return lines;
}

Blocks outcome_blocks(const Study& study) {
  Blocks blocks;
  for (const Trial& trial : study.trials) {
    for (Paragraph& line : outcome_of(study, trial)) {
      if (study.trials.size() > 1) line.text = fmt::format("On {}. {}", trial.name, line.text);
      blocks.emplace_back(std::move(line));
    }
  }
  if (!study.file) {
    blocks.emplace_back(Paragraph{
        "The claims are in the study's file: `reprise reproduce --spec FILE --from REPORT` judges "
        "them."});
  }
  return blocks;
}

// At the claim's own scope, it is the one that was judged.
std::optional<Ratio> figure_by(const ClaimVerdict& verdict, TimeScope scope) {
  const CaseFigures& figures = verdict.deciding;
  if (scope == verdict.claim.scope) return figures.measured;
  return figures.by_scope.contains(scope) ? std::optional(figures.by_scope.at(scope))
                                          : std::nullopt;
}

// Only the claims that have a figure at more than one.
Table scopes_table(const std::vector<ClaimVerdict>& verdicts, bool with_intervals) {
  std::set<TimeScope> scopes;
  for (const ClaimVerdict& verdict : verdicts) {
    for (const auto& [scope, figure] : verdict.deciding.by_scope) scopes.insert(scope);
  }
  Table table{.caption = "The figure at each scope",
              .columns = {"claim", "judged at"},
              .text_columns = 2,
              .may_stack = true};
  for (const TimeScope scope : scopes) table.columns.push_back(scope_name(scope));
  for (const ClaimVerdict& verdict : verdicts) {
    const Claim& claim = verdict.claim;
    const std::map<TimeScope, Ratio>& figures = verdict.deciding.by_scope;
    if (figures.size() == figures.count(*claim.scope)) continue;
    Row& row = table.rows.emplace_back(Row{{{claim.name}, {scope_name(*claim.scope)}}});
    for (const TimeScope scope : scopes) {
      const std::optional<Ratio> figure = figure_by(verdict, scope);
      row.cells.push_back({(with_intervals ? measured_text : brief_text)(claim, figure)});
      row.marks.emplace_back();
      if (!figure || claim.quantity != Quantity::speedup) continue;
      row.marks.back() = {figure->value, figure->low, figure->high};
      table.plot =
          Plot{.legend = {table.columns.begin() + 2, table.columns.end()}, .unit = "x", .rule = 1};
    }
  }
  return table;
}

Table verdicts_side_by_side(const std::vector<Trial>& trials) {
  Table table{.columns = {"claim", "claimed"}, .may_stack = true};
  std::ranges::copy(names_of(trials), std::back_inserter(table.columns));
  table.text_columns = table.columns.size();
  for (std::size_t i = 0; i < trials.front().verdicts.size(); ++i) {
    const Claim& claim = trials.front().verdicts[i].claim;
    Row& row = table.rows.emplace_back(Row{{{claim.name}, {claimed_text(claim)}}});
    for (const Trial& trial : trials) {
      const ClaimVerdict& verdict = trial.verdicts[i];
      Cell& cell = row.cells.emplace_back(verdict_cell(verdict));
      if (verdict.deciding.measured)
        cell.text += ": " + brief_text(claim, verdict.deciding.measured);
      if (!verdict.reason.empty())
        row.notes.push_back(fmt::format("On {}, {}.", trial.name, verdict.reason));
      if (is_scaled(verdict))
        row.notes.push_back(
            fmt::format("On {}, scaled by peaks: {}.", trial.name, scaled_cell(verdict).text));
    }
  }
  return table;
}

Table figures_side_by_side(const std::vector<Trial>& trials) {
  Table table{.caption = "The figure at each scope; * marks the claim's",
              .columns = {"claim", "scope"},
              .text_columns = 2,
              .may_stack = true};
  std::ranges::copy(names_of(trials), std::back_inserter(table.columns));
  for (std::size_t i = 0; i < trials.front().verdicts.size(); ++i) {
    const Claim& claim = trials.front().verdicts[i].claim;
    for (const TimeScope scope : all_scopes) {
      Row row{
          {{claim.name}, {scope == claim.scope ? scope_text(claim) + " *" : scope_name(scope)}}};
      bool has_any = false;
      for (const Trial& trial : trials) {
        const std::optional<Ratio> figure = figure_by(trial.verdicts[i], scope);
        row.cells.push_back({measured_text(claim, figure)});
        has_any |= figure.has_value();
      }
      if (has_any) table.rows.push_back(std::move(row));
    }
  }
  return table;
}

Blocks claims_across(const std::vector<Trial>& trials) {
  Blocks blocks = if_filled(verdicts_side_by_side(trials));
  append(blocks, if_filled(figures_side_by_side(trials)));
  return blocks;
}

// A table for each scope.
Blocks times_across(const std::vector<Trial>& trials) {
  Blocks blocks;
  for (const TimeScope scope : all_scopes)
    append(blocks, if_filled(times_side_by_side(trials, scope)));
  return blocks;
}

Blocks machines_blocks(const std::vector<Trial>& trials) {
  Blocks blocks{machines_table(trials)};
  for (const std::string& sentence : differences_between(trials))
    blocks.emplace_back(Paragraph{sentence, Tone::unsure});
  if (blocks.size() == 1)
    blocks.emplace_back(Paragraph{"All ran the same programs, sizes and inputs."});
  return blocks;
}

// Each claim's machines stand together.
ClaimChart chart_of(const Study& study) {
  std::vector<ClaimVerdict> verdicts;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < study.trials.front().verdicts.size(); ++i) {
    for (const Trial& trial : study.trials) {
      verdicts.push_back(trial.verdicts[i]);
      names.push_back(verdicts.back().claim.name +
                      (study.trials.size() > 1 ? ", " + trial.name : ""));
    }
  }
  ClaimChart chart = claims_chart(verdicts, names);
  chart.summary.clear();
  return chart;
}

// The last that has a time, which is the largest as a rule. Null if there is none.
const CaseRecord* main_case(const Trial& trial) {
  const CaseRecord* found = nullptr;
  for (const CaseRecord& record : trial.collection.cases) {
    if (!scopes_in(record).empty()) found = &record;
  }
  return found;
}

// Those of the main case come first, and the others are folded.
Blocks of_each_case(const Trial& trial,
                    const std::function<std::vector<Table>(const CaseRecord&)>& tables_of) {
  const CaseRecord* const main = main_case(trial);
  Blocks open;
  Blocks folded;
  for (const CaseRecord& record : trial.collection.cases) {
    for (Table& table : tables_of(record)) {
      table.folded = main != nullptr && &record != main;
      Blocks& place = table.folded ? folded : open;
      append(place, if_filled(std::move(table)));
    }
  }
  append(open, std::move(folded));
  return open;
}

std::vector<Table> traces_in(const CaseRecord& record) {
  std::vector<Table> tables;
  for (const RunRecord& run : record.runs) {
    if (run.trace) tables.push_back(kernels_table(record, run));
  }
  return tables;
}

std::vector<Section> sections_of(const Study& study, const Trial& trial) {
  Blocks checks = explained(
      "Each output is held to the reference's, and passes if its error is within its limit. A "
      "point of a sweep has no limit: its error is beside its time.",
      of_each_case(trial, [](const CaseRecord& one) { return std::vector{checks_table(one)}; }));
  if (checks.empty()) checks = {Paragraph{"In this study no output was checked.", Tone::unsure}};
  const Gallery charts = study_charts(trial);
  return {
      {"Verdicts",
       explained("A claim holds if the 95% interval, in brackets, reaches its figure as the source "
                 "words and rounds it. A wrong implementation gets no figure.",
                 if_filled(claims_table(trial.verdicts)))},
      {"Faults", fault_blocks(trial)},
      {"Scopes",
       explained("Wall time is all of a program's run. The span is from its first GPU work to its "
                 "last, kernel time is its kernels alone, and the printed time is what it says of "
                 "itself. A program on the CPU has its printed time at all three.",
                 if_filled(scopes_table(trial.verdicts, true)))},
      {"Charts",
       explained("Time against size, and against the error of a sweep, on log axes. Bars are 95% "
                 "intervals, and a dashed line is the error of a claim.",
                 charts.figures.empty() ? Blocks() : Blocks{charts}),
       true},
      {"Times",
       explained("Times are medians. The speedup and the relative error are against the reference.",
                 of_each_case(
                     trial, [](const CaseRecord& one) { return std::vector{times_table(one)}; }))},
      {"Kernels", explained("Each one's share of the time of all kernels and copies.",
                            of_each_case(trial, traces_in))},
      {"Checks", checks},
      {"What ran", origin_blocks(study, trial)}};
}

}  // namespace

Document study_page(const Study& study) {
  const std::vector<Trial>& trials = study.trials;
  const bool is_one = trials.size() == 1;
  const Machine& machine = trials.front().collection.machine();
  Document page{.title = fmt::format("The study {}, on {}", study.name,
                                     !is_one       ? fmt::format("{} machines", trials.size())
                                     : machine.gpu ? hardware_of(machine)
                                                   : machine.cpu),
                .sections = {{"", outcome_blocks(study)}},
                .generator = study_generator};
  std::vector<Section>& sections = page.sections;
  if (!trials.front().verdicts.empty()) sections.front().blocks.emplace_back(chart_of(study));
  if (!is_one) {
    Blocks& top = sections.front().blocks;
    std::ranges::move(machines_blocks(trials), std::inserter(top, top.begin()));
    sections.push_back({"Verdicts", claims_across(trials)});
    sections.push_back({"Times", times_across(trials)});
  }
  for (const Trial& trial : trials) {
    for (Section& section : sections_of(study, trial)) {
      if (!is_one) section.title += " on " + trial.name;
      sections.push_back(std::move(section));
    }
  }
  if (study.file) {
    sections.push_back(
        {"Repeat it",
         {Paragraph{"In the folder of the study's file:"},
          Paragraph{.text = command_to_repeat(*study.file, trials.front()), .is_code = true}}});
  }
  std::erase_if(sections, [](const Section& section) { return section.blocks.empty(); });
  return page;
}

Document study_brief(const Study& study) {
  const std::vector<Trial>& trials = study.trials;
  const Trial& first = trials.front();
  Blocks blocks;
  if (trials.size() > 1) {
    blocks = machines_blocks(trials);
    append(blocks, (first.verdicts.empty() ? times_across : claims_across)(trials));
    for (const Trial& trial : trials)
      append(blocks, explained(fmt::format("On {}:", trial.name), fault_blocks(trial)));
  } else {
    const CaseRecord* const main = main_case(first);
    for (const CaseRecord& record : first.collection.cases) {
      if (&record == main || first.verdicts.empty()) blocks.emplace_back(times_table(record));
    }
    append(blocks, fault_blocks(first));
    append(blocks, if_filled(claims_table(first.verdicts)));
    append(blocks, if_filled(scopes_table(first.verdicts, false)));
  }
  append(blocks, outcome_blocks(study));
  return {.sections = {{"", blocks}}};
}

}  // namespace reprise::harness::render
