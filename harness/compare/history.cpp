#include "harness/compare/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

// A few lucky nights do not set a level that must be kept for ever.
bool is_beyond_its_best(const std::vector<Trend>& trends, double margin) {
  double over_best = 1;
  for (std::size_t i = 0; i < trends.size(); ++i) {
    over_best *= trends[i].ratio;
    const bool brief =
        i + 1 < trends.size() && trends[i + 1].to - trends[i].from <= min_trend_points;
    if (!brief) over_best = std::max(1.0, over_best);
  }
  return over_best > 1 + margin;
}

// A folder may mix reports of different benchmarks, so only those that ran beside this one tell.
bool was_dropped(const Series& series, const History& history) {
  const std::size_t last = series.revisions.back();
  return std::ranges::any_of(history.series, [&](const Series& other) {
    const auto beside = std::ranges::lower_bound(other.revisions, last);
    return std::cmp_greater(other.revisions.end() - beside, min_trend_points) && *beside == last;
  });
}

void warn_of_runs_that_broke(History& history, const std::vector<ResultFile>& files) {
  std::set<std::string> once_passed;
  std::map<std::string, std::string> failing_since;
  for (std::size_t revision = 0; revision < files.size(); ++revision) {
    const std::string label = history.revisions[revision].label();
    if (const auto& signal = files[revision].interrupted) {
      history.warnings.push_back(
          fmt::format("the run of {} was interrupted by {}", label, *signal));
    }
    for (const Measurement& run : files[revision].measurements) {
      if (run.state == Measurement::State::passed) {
        once_passed.insert(run.benchmark);
        failing_since.erase(run.benchmark);
      } else if (run.state == Measurement::State::failed && once_passed.contains(run.benchmark)) {
        failing_since.emplace(run.benchmark, fmt::format("{}: {}", label, run.reason));
      }
    }
  }
  for (const auto& [benchmark, since] : failing_since) {
    history.warnings.push_back(fmt::format("{} has failed since {}", benchmark, since));
  }
}

void judge_series(Series& series, History& history, const std::vector<ResultFile>& files) {
  const auto label = [&](std::size_t point) {
    return history.revisions[series.revisions[point]].label();
  };
  const auto warn = [&](const std::string& text) {
    history.warnings.push_back(series.benchmark + " " + text);
  };
  const double rate = false_alarms_per_comparison / static_cast<double>(history.series.size());
  series.trends = find_trends(series.seconds, history.margin, rate);
  for (const Trend& trend : series.trends.found) {
    const auto changes =
        setup_changes(files[series.revisions[trend.from]], files[series.revisions[trend.to]]);
    if (changes.empty()) continue;
    warn(fmt::format("changed between {} and {}, and so did the machine or the build: {}",
                     label(trend.from), label(trend.to), fmt::join(changes, "; ")));
  }
  const std::size_t last = series.seconds.size() - 1;
  if (was_dropped(series, history)) return warn("has no time after " + label(last));
  series.still_slower = is_beyond_its_best(series.trends.found, history.margin);
  if (const auto ratio = series.trends.last_stands_out) {
    warn(
        fmt::format("took {}x its usual time in its last report, between {} and {}; the next will "
                    "tell a step from a spike",
                    rounded(*ratio), label(last - 1), label(last)));
  }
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
  warn_of_runs_that_broke(history, files);
  for (Series& series : history.series) judge_series(series, history, files);
  return history;
}

}  // namespace reprise::harness
