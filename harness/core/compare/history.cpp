#include "harness/core/compare/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <ranges>

#include "harness/core/compare/matching.hpp"
#include "harness/core/compare/measures.hpp"
#include "harness/core/compare/mismatch.hpp"
#include "harness/core/compare/ratio_test.hpp"
#include "harness/core/measure/sampling.hpp"
#include "harness/core/report/figures.hpp"

namespace reprise::harness {
namespace {

using State = Observation::State;

// Google Benchmark has written a time zone since 2020, and none before.
std::optional<std::time_t> moment_of(const ResultFile& file) {
  for (const char* format : {"%FT%T%z", "%FT%T", "%F %T", "%F"}) {
    std::tm parts{};
    if (strptime(file.date.c_str(), format, &parts) == nullptr) continue;
    const long zone = parts.tm_gmtoff;
    return timegm(&parts) - zone;
  }
  return std::nullopt;
}

// The runs of one benchmark, by revision.
using Appearances = std::map<std::size_t, Runs>;

std::map<std::string, Appearances> appearances_in(const std::vector<ResultFile>& files) {
  std::map<std::string, Appearances> benchmarks;
  for (std::size_t revision = 0; revision < files.size(); ++revision) {
    for (const Observation& run : files[revision].measurements)
      benchmarks[run.benchmark][revision].push_back(&run);
  }
  return benchmarks;
}

// The timed runs, for each hardware and set of parameters.
std::vector<Appearances> set_apart(const Appearances& all) {
  std::vector<Appearances> kinds;
  for (const auto& [revision, runs] : all) {
    for (const Observation* run : runs) {
      if (run->state != State::passed || run->times.empty()) continue;
      auto kind = std::ranges::find_if(kinds, [&](const Appearances& known) {
        const Observation& first = *known.begin()->second.front();
        return first.hardware == run->hardware && !changed_work(first, *run);
      });
      if (kind == kinds.end()) kind = kinds.emplace(kind);
      (*kind)[revision].push_back(run);
    }
  }
  return kinds;
}

Series series_of(const std::string& benchmark, const Appearances& timed) {
  Runs all;
  for (const auto& [revision, runs] : timed) std::ranges::copy(runs, std::back_inserter(all));
  const Runs& last = timed.rbegin()->second;
  const Method method = common_method({all, last}).value_or(last.front()->times.begin()->first);
  Series series{benchmark, last.front()->hardware};
  for (const auto& [revision, runs] : timed) {
    std::vector<double> seconds;
    for (const Observation* run : runs) {
      if (run->times.contains(method)) seconds.push_back(run->times.at(method).seconds);
    }
    if (seconds.empty()) continue;
    series.revisions.push_back(revision);
    series.seconds.push_back(median_of(seconds));
  }
  return series;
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

class Historian {
 public:
  Historian(History& history, const std::vector<ResultFile>& files, const GateRules& rules,
            const Scope& scope)
      : history_(history),
        files_(files),
        rules_(rules),
        scope_(scope),
        benchmarks_(appearances_in(files)) {}

  void trace() {
    for (std::size_t revision = 0; revision < files_.size(); ++revision) {
      if (const auto& signal = files_[revision].interrupted) {
        (revision + 1 == files_.size() ? history_.missing : history_.warnings)
            .push_back(
                fmt::format("the run of {} was interrupted by {}", label(revision), *signal));
      }
    }
    if (files_.back().measurements.empty() && !scope_.filter())
      history_.missing.push_back(label(files_.size() - 1) + " holds no benchmark");
    for (const auto& [benchmark, all] : benchmarks_) add_benchmark(benchmark, all);
    for (Series& series : history_.series) judge(series);
    const auto is_long = [](const Series& one) { return one.seconds.size() >= min_trend_points; };
    if (std::ranges::none_of(history_.series, is_long)) {
      history_.missing.push_back(
          fmt::format("no series has the {} times that a trend needs", min_trend_points));
    }
  }

 private:
  std::string label(std::size_t revision) const { return history_.revisions[revision].label(); }

  static const Observation* with_state(const Runs& runs, State state) {
    const auto found = std::ranges::find(runs, state, &Observation::state);
    return found == runs.end() ? nullptr : *found;
  }

  // Of these revisions, how many it has missed at the end, and the most that it ever missed before.
  static std::pair<int, int> absences(const Appearances& all,
                                      const std::set<std::size_t>& revisions) {
    int absence = 0;
    int longest = 0;
    for (const std::size_t revision : revisions) {
      if (revision < all.begin()->first) continue;
      if (all.contains(revision)) longest = std::max(longest, absence);
      absence = all.contains(revision) ? 0 : absence + 1;
    }
    return {absence, longest};
  }

  // A folder may mix reports of different benchmarks, and run some only now and then. So one has
  // vanished once those that last ran beside it have gone on without it for longer than ever
  // before. Or all others have, for twice as long: their order within a night may change.
  bool has_vanished(const Appearances& all) const {
    const std::size_t last = all.rbegin()->first;
    if (last + 1 == files_.size()) return false;
    std::set<std::size_t> revisions;
    for (const Observation& beside : files_[last].measurements) {
      for (const auto& [revision, runs] : benchmarks_.at(beside.benchmark))
        revisions.insert(revision);
    }
    if (const auto [now, before] = absences(all, revisions); now > before) return true;
    for (std::size_t revision = 0; revision < files_.size(); ++revision) revisions.insert(revision);
    const auto [now, before] = absences(all, revisions);
    return history_.by_date && now > 2 * before;
  }

  // Why the end of its history tells nothing of its speed, if it once did.
  std::string what_it_lacks(const Appearances& all, const std::vector<Appearances>& timed) const {
    const auto& [last, runs] = *all.rbegin();
    const bool ever_ran = std::ranges::any_of(all, [](const auto& one) {
      const Observation* failed = with_state(one.second, State::failed);
      return with_state(one.second, State::passed) != nullptr ||
             (failed != nullptr && !failed->is_peer);
    });
    if (!ever_ran) return "";
    if (has_vanished(all)) return "has vanished after " + label(last);
    const Observation* passed = with_state(runs, State::passed);
    if (passed == nullptr) return fmt::format("is skipped in {}: {}", label(last), runs[0]->reason);
    if (passed->unsure && !passed->is_peer)
      return fmt::format("is inconclusive in {}: {}", label(last), passed->reason);
    const auto reaches_the_end = [&, end = last](const Appearances& kind) {
      return kind.contains(end);
    };
    if (std::ranges::any_of(timed, reaches_the_end) || (timed.empty() && !passed->spoilt))
      return "";
    return fmt::format("has no time in {}{}", label(last),
                       passed->spoilt ? ": " + *passed->spoilt : "");
  }

  void add_failure(const std::string& benchmark, const Appearances& all) {
    const auto fails = [](const auto& one) {
      return with_state(one.second, State::failed) != nullptr;
    };
    const auto since = std::find_if_not(all.rbegin(), all.rend(), fails).base();
    history_.failures.push_back(fmt::format("{} has failed since {}: {}", benchmark,
                                            label(since->first),
                                            with_state(since->second, State::failed)->reason));
  }

  void add_benchmark(const std::string& benchmark, const Appearances& all) {
    const std::vector<Appearances> timed = set_apart(all);
    const auto& [last, last_runs] = *all.rbegin();
    const Observation* failed = with_state(last_runs, State::failed);
    const std::string lack = what_it_lacks(all, timed);
    const bool is_gone = has_vanished(all) || (failed == nullptr && !lack.empty());
    if (is_gone && scope_.is_removed(benchmark)) {
      removed_.insert(benchmark);
    } else if (failed != nullptr && (!failed->is_peer || !timed.empty())) {
      add_failure(benchmark, all);
    } else if (failed == nullptr && !lack.empty()) {
      history_.missing.push_back(benchmark + " " + lack);
    }
    if (timed.size() > 1) {
      history_.warnings.push_back(fmt::format(
          "{} ran with {} different sets of hardware and parameters, which are traced apart",
          benchmark, timed.size()));
    }
    for (const Appearances& kind : timed) {
      const Series& series = history_.series.emplace_back(series_of(benchmark, kind));
      if (kind.contains(last) && !is_gone) follow_counters(benchmark, kind);
      // A new benchmark has no past to fall behind, but this one's past cannot be used.
      const bool starts_anew = timed.size() > 1 || series.seconds.size() < kind.size();
      const bool may_have_slowed =
          series.seconds.back() > (1 + history_.margin) * std::ranges::min(series.seconds);
      if ((starts_anew || may_have_slowed) && kind.contains(last) &&
          series.seconds.size() < min_trend_points) {
        history_.missing.push_back(
            fmt::format("{} has {} of the {} times that a trend needs, as it is run and timed now",
                        benchmark, series.seconds.size(), min_trend_points));
      }
    }
  }

  // The last report is held to each earlier stretch that is long enough to set a level.
  void follow_counters(const std::string& benchmark, const Appearances& timed) {
    std::set<std::string> named;
    for (auto end = std::next(timed.rbegin()); end != timed.rend(); ++end) {
      Runs stretch;
      for (const auto& [revision, runs] :
           std::ranges::subrange(end, timed.rend()) | std::views::take(min_trend_points))
        std::ranges::copy(runs, std::back_inserter(stretch));
      for (const CounterVerdict& one :
           judge_counters(stretch, timed.rbegin()->second, rules_.counters, rules_.margin,
                          rules_.error_factor)) {
        const bool is_lost = one.change == Change::inconclusive &&
                             !scope_.is_removed(benchmark + ": " + one.counter);
        if ((!is_lost && one.change != Change::worse) || !named.insert(one.counter).second)
          continue;
        const std::string figures =
            one.test ? fmt::format(", from {:.3g} to {:.3g}", one.test->before, one.test->after)
                     : "";
        (is_lost ? history_.missing : history_.failures)
            .push_back(is_lost ? fmt::format("{}: {}", benchmark, one.note)
                               : fmt::format("{} has got worse after {}{}: {}", benchmark,
                                             label(end->first), figures, one.note));
      }
    }
  }

  void judge(Series& series) {
    const auto at = [&](std::size_t point) { return label(series.revisions[point]); };
    const double rate = false_alarms_per_comparison / static_cast<double>(history_.series.size());
    series.trends = find_trends(series.seconds, history_.margin, rate);
    for (const Trend& trend : series.trends.found) {
      const auto changes =
          setup_changes(files_[series.revisions[trend.from]], files_[series.revisions[trend.to]]);
      if (changes.empty()) continue;
      history_.warnings.push_back(
          fmt::format("{} changed between {} and {}, and so did the machine or the build: {}",
                      series.benchmark, at(trend.from), at(trend.to), fmt::join(changes, "; ")));
    }
    const Appearances& all = benchmarks_.at(series.benchmark);
    if (removed_.contains(series.benchmark) || has_vanished(all)) return;
    series.still_slower = is_beyond_its_best(series.trends.found, history_.margin);
    if (!series.still_slower) judge_cpu_time(series, all, rate);
    if (const auto& step = series.trends.suspected;
        step && !series.still_slower && series.revisions.back() == all.rbegin()->first) {
      history_.missing.push_back(
          fmt::format("{} may take {}x as long since about {}, but is too noisy to tell",
                      series.benchmark, rounded(step->ratio), at(step->to)));
    }
    const auto ratio = series.trends.last_stands_out;
    if (!ratio) return;
    const std::size_t last = series.seconds.size() - 1;
    const bool may_be_a_loss = *ratio > 1 && series.revisions.back() == all.rbegin()->first;
    (may_be_a_loss ? history_.missing : history_.warnings)
        .push_back(fmt::format("{} took {}x its usual time in its last report, between {} and {}; "
                               "the next will tell a step from a spike",
                               series.benchmark, rounded(*ratio), at(last - 1), at(last)));
  }

  // On a busy machine, it shows a slowdown that the real time leaves in doubt.
  void judge_cpu_time(Series& series, const Appearances& all, double rate) {
    if (!series.trends.found.empty()) return;
    std::vector<double> seconds;
    Runs runs;
    for (const std::size_t revision : series.revisions) {
      std::vector<double> repetitions;
      for (const Observation* run : all.at(revision)) {
        if (!run->cpu_time || run->times.size() != 1) return;
        repetitions.push_back(run->cpu_time->seconds);
        runs.push_back(run);
      }
      seconds.push_back(median_of(repetitions));
    }
    if (runs.empty() || !is_bound_by_cpu(runs, runs[0]->times.begin()->first)) return;
    const Trends trends = find_trends(seconds, history_.margin, rate);
    if (much_quieter * trends.noise >= series.trends.noise ||
        !is_beyond_its_best(trends.found, history_.margin))
      return;
    series.seconds = seconds;
    series.trends = trends;
    series.still_slower = true;
    history_.warnings.push_back(series.benchmark +
                                " is traced by its CPU time, as its real time is too noisy");
  }

  History& history_;
  const std::vector<ResultFile>& files_;
  const GateRules& rules_;
  const Scope& scope_;
  std::map<std::string, Appearances> benchmarks_;
  std::set<std::string> removed_;
};

}  // namespace

std::string Revision::label() const {
  return commit.empty() ? Path(file).filename().string() : short_commit(commit);
}

ExitStatus History::exit_status() const {
  if (!failures.empty() || std::ranges::any_of(series, &Series::still_slower))
    return ExitStatus::failed;
  return missing.empty() ? ExitStatus::held : ExitStatus::inconclusive;
}

History trace_history(ResultFiles results, const GateRules& rules, bool by_date,
                      const Scope& scope) {
  std::vector<ResultFile>& files = results.files;
  const auto is_dated = [](const ResultFile& file) { return moment_of(file).has_value(); };
  History history{.margin = rules.margin,
                  .by_date = by_date && std::ranges::all_of(files, is_dated),
                  .warnings = results.warnings};
  if (history.by_date) std::ranges::stable_sort(files, {}, moment_of);
  for (const ResultFile& file : files) {
    history.revisions.push_back({file.path.string(), file.commit, file.date});
  }
  const std::size_t half = files.size() / 2;
  match_names(std::span(files).first(half), std::span(files).subspan(half), Sides::halves);
  scope.apply({&results});
  Historian(history, files, rules, scope).trace();
  for (const std::string& name : counters_never_seen(rules.counters, {&results}))
    history.missing.push_back(fmt::format("no benchmark has a counter '{}'", name));
  return history;
}

}  // namespace reprise::harness
