#include <fmt/format.h>

#include <algorithm>

#include "harness/core/report/figures.hpp"
#include "harness/core/support/text.hpp"
#include "harness/runner/render/sections.hpp"

namespace reprise::harness::render {
namespace {

const Revision& revision_at(const History& history, const Series& series, std::size_t point) {
  return history.revisions[series.revisions[point]];
}

Row row_of(const History& history, const Series& series, const Trend& trend) {
  const Revision& from = revision_at(history, series, trend.from);
  const Revision& to = revision_at(history, series, trend.to);
  const bool slower = trend.ratio > 1;
  const auto place = [](const Revision& revision) {
    return revision.date.empty() ? revision.file
                                 : fmt::format("{} ({})", revision.file, revision.date);
  };
  Row row{.cells = {{series.benchmark},
                    {fmt::format("{}, {}", trend.kind_name(), slower ? "slower" : "faster"),
                     slower ? Tone::bad : Tone::good},
                    {from.label()},
                    {to.label()},
                    {interval_text(Ratio{trend.ratio, trend.low, trend.high})}},
          .notes = {fmt::format("From {} to {}, on {}.", place(from), place(to), series.hardware)}};
  if (!from.commit.empty() && from.commit == to.commit && !from.commit.ends_with("-dirty")) {
    row.notes.emplace_back("Both are one commit, so look at the machine or the build.");
  }
  return row;
}

Chart chart_of(const History& history, const Series& series) {
  Curve measured{.line = false};
  Curve fitted{.dots = false};
  for (std::size_t i = 0; i < series.seconds.size(); ++i) {
    const auto x = static_cast<double>(series.revisions[i] + 1);
    const double time = series.seconds[i];
    measured.points.push_back({x,
                               {time, time, time},
                               fmt::format("{}: {}", revision_at(history, series, i).label(),
                                           format_quantity(time, "s"))});
    if (const auto fit = series.trends.fitted[i]) fitted.points.push_back({x, {*fit, *fit, *fit}});
  }
  return {
      fmt::format("{} on {}", series.benchmark, series.hardware),
      fmt::format("report, from {} to {}", fmt::format("{:.18}", history.revisions.front().label()),
                  fmt::format("{:.18}", history.revisions.back().label())),
      false,
      {measured, fitted}};
}

std::string headline(const History& history, std::size_t changes) {
  const std::string scope =
      fmt::format("{} series in {} reports, in order of {}", history.series.size(),
                  history.revisions.size(), history.by_date ? "date" : "file name");
  if (!history.failures.empty())
    return fmt::format("Failures: {}, among {}.", history.failures.size(), scope);
  if (history.exit_status() == ExitStatus::inconclusive)
    return fmt::format("Inconclusive: {}.", scope);
  if (changes == 0)
    return fmt::format("No step or drift beyond {:g}%: {}.", 100 * history.margin, scope);
  return fmt::format("Changes beyond {:g}%: {}, among {}. Still slower than they were: {}.",
                     100 * history.margin, changes, scope,
                     std::ranges::count(history.series, true, &Series::still_slower));
}

}  // namespace

Section history_section(const History& history) {
  Table table{.columns = {"benchmark", "change", "before", "after", "ratio"}, .text_columns = 4};
  Gallery changed;
  Gallery steady;
  for (const Series& series : history.series) {
    for (const Trend& trend : series.trends.found)
      table.rows.push_back(row_of(history, series, trend));
    (series.trends.found.empty() ? steady : changed)
        .figures.emplace_back(chart_of(history, series));
  }
  if (!changed.figures.empty() || steady.figures.size() > 12) {
    steady.caption = fmt::format("Steady: {}", steady.figures.size());
  }

  const bool failed = history.exit_status() == ExitStatus::failed;
  Section section{
      "History",
      {Paragraph{headline(history, table.rows.size()), failed ? Tone::bad : Tone::plain}}};
  for (const std::string& failure : history.failures)
    section.blocks.emplace_back(Paragraph{"Failure: " + failure + ".", Tone::bad});
  for (const std::string& gap : history.missing)
    section.blocks.emplace_back(Paragraph{"Undecided: " + gap + ".", Tone::unsure});
  for (const std::string& warning : history.warnings) {
    section.blocks.emplace_back(Paragraph{"Warning: " + warning + ".", Tone::unsure});
  }
  if (!table.rows.empty()) section.blocks.emplace_back(table);
  for (const Gallery& gallery : {changed, steady}) {
    if (!gallery.figures.empty()) section.blocks.emplace_back(gallery);
  }
  return section;
}

}  // namespace reprise::harness::render
