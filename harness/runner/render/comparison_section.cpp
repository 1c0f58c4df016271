#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/core/report/figures.hpp"
#include "harness/runner/render/sections.hpp"

namespace reprise::harness::render {
namespace {

constexpr std::size_t most_open_rows = 20;

std::string figure_text(const Finding& finding, double value) {
  const Aspect aspect = finding.aspect;
  if (finding.measure == Measure::instructions) return fmt::format("{:.4g}", value);
  if (aspect == Aspect::error) return small_number_text(value);
  if (aspect == Aspect::counter) return fmt::format("{:.4g}", value);
  return quantity_text(value, aspect == Aspect::time ? "s" : aspect == Aspect::energy ? "J" : "B");
}

Ratio ratio_of(const RatioTest& test) {
  return {test.ratio, test.low.value_or(test.ratio), test.high.value_or(test.ratio)};
}

Row row_of(const Finding& finding) {
  constexpr std::array tones{Tone::plain, Tone::bad, Tone::good, Tone::unsure};
  const bool is_time = finding.aspect == Aspect::time;
  const bool is_plain = is_time && finding.measure == Measure::real_time;
  const std::string_view kind = is_time ? measure_name(finding.measure) : finding.aspect_name();
  Row row{{{finding.benchmark + (is_plain ? "" : fmt::format(" ({})", kind))},
           {std::string(finding.verdict()), tones[static_cast<std::size_t>(finding.change)]},
           {"-"},
           {"-"},
           {"-"},
           {fmt::format("{} v {}", finding.runs_before, finding.runs_after)}}};
  if (const auto& test = finding.test) {
    const Ratio ratio = ratio_of(*test);
    row.cells[2].text = figure_text(finding, test->before);
    row.cells[3].text = figure_text(finding, test->after);
    row.cells[4].text = interval_text(ratio);
    if (is_time) row.marks.emplace_back(Interval{ratio.value, ratio.low, ratio.high});
  }
  if (!finding.note.empty()) row.notes.push_back(finding.note);
  return row;
}

std::string headline(const Comparison& comparison) {
  std::map<std::string_view, int> times;
  std::vector<std::string> parts;
  int others_worse = 0;
  for (const Finding& finding : comparison.findings) {
    if (finding.aspect == Aspect::time || finding.change == Change::inconclusive) {
      ++times[finding.verdict()];
    } else if (finding.change == Change::worse) {
      ++others_worse;
    }
  }
  for (const std::string_view word : {"slower", "faster", "same", "inconclusive"}) {
    if (times[word] > 0) parts.push_back(fmt::format("{} {}", times[word], word));
  }
  if (others_worse > 0) {
    parts.push_back(
        fmt::format("{} worse in energy, memory, error, a counter or a check", others_worse));
  }
  if (!comparison.compared_a_time()) parts.emplace_back("no time was compared");
  if (!comparison.vanished.empty()) {
    parts.push_back(fmt::format("{} vanished", comparison.vanished.size()));
  }
  const bool is_open = comparison.count(Change::inconclusive) > 0 ||
                       comparison.exit_status() == ExitStatus::inconclusive;
  return fmt::format("{}: {}.",
                     comparison.count(Change::worse) > 0 ? "Regression"
                     : is_open                           ? "Inconclusive"
                                                         : "No regression found",
                     fmt::join(parts, ", "));
}

std::string method_text(const Comparison& comparison) {
  const auto any_with = [&](bool single_runs) {
    return std::ranges::any_of(comparison.findings, [&](const Finding& finding) {
      return finding.aspect == Aspect::time && finding.test &&
             finding.test->single_runs == single_runs;
    });
  };
  const GateRules& rules = comparison.rules;
  std::vector<std::string> sentences;
  if (any_with(false) && rules.paired) {
    sentences.push_back(fmt::format(
        "The runs were paired, in random order. A change must pass a margin of {:g}%, unless its "
        "benchmark has its own, and a sequential test with {:g}% false alarms over all benchmarks "
        "and looks. Intervals are ordinary 95% ones.",
        100 * rules.margin, 100 * false_alarms_per_comparison));
  } else if (any_with(false)) {
    sentences.push_back(fmt::format(
        "Intervals are 95%, over process runs. A change must pass a margin of {:g}% and be "
        "significant at {:g}% after Holm's correction.",
        100 * rules.margin, 100 * false_alarms_per_comparison));
  }
  if (any_with(true)) {
    sentences.push_back(fmt::format(
        "With one process run a side, the noise between runs is unknown and not in the intervals, "
        "so a change must pass a wide {:g}%. Five runs a side bring that to {:g}%: see "
        "`interleave`.",
        100 * std::max(rules.margin, rules.wide_margin), 100 * rules.margin));
  }
  const auto is_by_a_quieter_measure = [](const Finding& finding) {
    return finding.measure != Measure::real_time;
  };
  if (!rules.clock && std::ranges::any_of(comparison.findings, is_by_a_quieter_measure)) {
    sentences.emplace_back(
        "Where real time was noisy, the quieter measure that is named decided. Real time was "
        "tested too, but a short wait can hide in its noise.");
  }
  if (rules.paired && std::ranges::any_of(comparison.findings, [](const Finding& finding) {
        return finding.is_open && finding.change == Change::inconclusive;
      })) {
    sentences.emplace_back(
        "The runs ended before all was decided. A larger --budget, --max-pairs or --margin would "
        "decide more.");
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

void add_names(Section& section, const std::string& caption,
               const std::vector<std::string>& names) {
  if (names.empty()) return;
  Table table{.caption = fmt::format("{}: {}", caption, names.size()),
              .columns = {"benchmark"},
              .folded = names.size() > most_open_rows};
  for (const std::string& name : names) table.rows.push_back({{{name}}});
  section.blocks.emplace_back(table);
}

}  // namespace

std::string describe(const Finding& finding) {
  if (!finding.test) return finding.note;
  const std::string measure = finding.measure == Measure::real_time
                                  ? ""
                                  : fmt::format(" in {}", measure_name(finding.measure));
  return fmt::format("{} to {}{}: {}{}{}", figure_text(finding, finding.test->before),
                     figure_text(finding, finding.test->after), measure,
                     interval_text(ratio_of(*finding.test)), finding.note.empty() ? "" : "; ",
                     finding.note);
}

Section comparison_section(const Comparison& comparison) {
  const Table blank{.columns = {"benchmark", "verdict", "old", "new", "new / old", "runs"},
                    .text_columns = 2,
                    .plot = Plot{.unit = "x", .rule = 1}};
  Table unchanged = blank;
  for (const Finding& finding : comparison.findings) {
    const bool shown = finding.aspect == Aspect::time || finding.aspect == Aspect::check;
    if (finding.change == Change::same && shown) unchanged.rows.push_back(row_of(finding));
  }
  unchanged.caption = fmt::format("Unchanged: {}", unchanged.rows.size());
  unchanged.folded = unchanged.rows.size() > most_open_rows;
  Table changed = blank;
  for (const Change change : {Change::worse, Change::better, Change::inconclusive}) {
    for (const Finding& finding : comparison.findings) {
      if (finding.change == change) changed.rows.push_back(row_of(finding));
    }
  }

  const bool failed = comparison.exit_status() == ExitStatus::failed;
  Section section{.blocks = {Paragraph{headline(comparison), failed ? Tone::bad : Tone::plain}}};
  for (const std::string& warning : comparison.warnings) {
    section.blocks.emplace_back(Paragraph{"Warning: " + warning + ".", Tone::unsure});
  }
  for (const Table& table : {changed, unchanged}) {
    if (!table.rows.empty()) section.blocks.emplace_back(table);
  }
  add_names(section, "Vanished", comparison.vanished);
  if (!comparison.vanished.empty())
    section.blocks.emplace_back(
        Paragraph{"If that was on purpose, accept it with --removed REGEX."});
  add_names(section, "Removed on purpose", comparison.removed);
  add_names(section, "New", comparison.added);
  if (const std::string method = method_text(comparison); !method.empty()) {
    section.blocks.emplace_back(Paragraph{method});
  }
  return section;
}

}  // namespace reprise::harness::render
