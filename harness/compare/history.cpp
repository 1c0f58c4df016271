#include "harness/compare/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "harness/compare/mismatch.hpp"
#include "harness/compare/ratio_test.hpp"
#include "harness/measure/sampling.hpp"
#include "harness/report/figures.hpp"

namespace reprise::harness {
namespace {

// Google Benchmark has written a time zone since 2020, and none before.
std::optional<std::time_t> time_of(const ResultFile& file) {
  for (const char* format : {"%FT%T%z", "%FT%T", "%F %T", "%F"}) {
    std::tm parts{};
    if (strptime(file.date.c_str(), format, &parts) == nullptr) continue;
    const long zone = parts.tm_gmtoff;
    return timegm(&parts) - zone;
  }
  return std::nullopt;
}

// One series, with each revision's process runs still apart.
struct Gathered {
  const Measurement* first;
  std::map<std::size_t, std::vector<double>> seconds;
};

std::map<std::string, std::vector<Gathered>> gather(const std::vector<ResultFile>& files) {
  std::map<std::string, std::vector<Gathered>> benchmarks;
  for (std::size_t revision = 0; revision < files.size(); ++revision) {
    for (const Measurement& run : files[revision].measurements) {
      if (run.state != Measurement::State::passed || !run.seconds) continue;
      std::vector<Gathered>& known = benchmarks[run.benchmark];
      auto series = std::ranges::find_if(known, [&](const Gathered& other) {
        return other.first->hardware == run.hardware && same_problem(*other.first, run);
      });
      if (series == known.end()) series = known.insert(series, {&run});
      series->seconds[revision].push_back(*run.seconds);
    }
  }
  return benchmarks;
}

bool is_still_slower(const Trends& trends, double margin) {
  double over_best = 1;
  for (const Trend& trend : trends.found) over_best = std::max(1.0, over_best * trend.ratio);
  return over_best > 1 + margin;
}

}  // namespace

std::string Revision::label() const {
  return commit.empty() ? Path(file).filename().string() : short_commit(commit);
}

ExitStatus History::exit_status() const {
  if (std::ranges::any_of(series, &Series::still_slower)) return ExitStatus::failed;
  const auto long_enough = [](const Series& one) { return one.seconds.size() >= min_trend_points; };
  return std::ranges::any_of(series, long_enough) ? ExitStatus::held : ExitStatus::inconclusive;
}

History trace_history(ResultFiles results, double margin, bool by_date) {
  std::vector<ResultFile>& files = results.files;
  const auto is_dated = [](const ResultFile& file) { return time_of(file).has_value(); };
  History history{.margin = margin,
                  .by_date = by_date && std::ranges::all_of(files, is_dated),
                  .warnings = results.warnings};
  if (history.by_date) std::ranges::stable_sort(files, {}, time_of);
  for (const ResultFile& file : files) {
    history.revisions.push_back({file.path.string(), file.commit, file.date});
  }

  for (const auto& [benchmark, all] : gather(files)) {
    if (all.size() > 1) {
      history.warnings.push_back(fmt::format(
          "{} ran with {} different sets of hardware and parameters, which are traced apart",
          benchmark, all.size()));
    }
    for (const Gathered& gathered : all) {
      Series& series = history.series.emplace_back(Series{benchmark, gathered.first->hardware});
      for (const auto& [revision, seconds] : gathered.seconds) {
        series.revisions.push_back(revision);
        series.seconds.push_back(median_of(seconds));
      }
    }
  }
  const double rate = false_alarms_per_comparison / static_cast<double>(history.series.size());
  for (Series& series : history.series) {
    series.trends = find_trends(series.seconds, margin, rate);
    series.still_slower = is_still_slower(series.trends, margin);
  }
  return history;
}

}  // namespace reprise::harness
