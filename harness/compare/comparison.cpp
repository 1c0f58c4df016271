#include "harness/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/compare/mismatch.hpp"

namespace reprise::harness {
namespace {

using State = Measurement::State;
using Runs = std::vector<const Measurement*>;
using Figure = std::optional<double> Measurement::*;

// Under this share of its limit, an error is rounding luck, which any reordering changes.
constexpr double negligible_error_share = 1e-3;
// A limit may follow the result a little, as when it scales with the weight that was discarded.
constexpr double notable_limit_growth = 1.5;

struct Benchmark {
  std::string name;
  Runs before;
  Runs after;
};

std::vector<Benchmark> pair_up(const ResultFiles& before, const ResultFiles& after) {
  std::vector<Benchmark> benchmarks;
  std::map<std::string, std::size_t> positions;
  for (const auto& [results, side] :
       {std::pair(&before, &Benchmark::before), std::pair(&after, &Benchmark::after)}) {
    for (const ResultFile& file : results->files) {
      if (file.interrupted) {
        throw InputError(fmt::format("{}: cut off: its run was interrupted by {}",
                                     file.path.string(), *file.interrupted));
      }
      for (const Measurement& run : file.measurements) {
        const auto [position, is_new] = positions.emplace(run.benchmark, benchmarks.size());
        if (is_new) benchmarks.push_back({run.benchmark});
        (benchmarks[position->second].*side).push_back(&run);
      }
    }
  }
  return benchmarks;
}

Runs those(Runs runs, State state) {
  std::erase_if(runs, [&](const Measurement* run) { return run->state != state; });
  return runs;
}

Side side_of(const Runs& runs, Figure figure) {
  Side side;
  double squares = 0;
  bool errors_known = figure == &Measurement::seconds;
  for (const Measurement* run : runs) {
    if (!(run->*figure)) continue;
    side.values.push_back(*(run->*figure));
    errors_known &= run->relative_error.has_value();
    squares += std::pow(run->relative_error.value_or(0), 2);
  }
  if (errors_known)
    side.relative_error = std::sqrt(squares / static_cast<double>(side.values.size()));
  return side;
}

class Gate {
 public:
  explicit Gate(Comparison& comparison) : comparison_(comparison), rules_(comparison.rules) {}

  void examine(const Benchmark& all) {
    const Benchmark passed{all.name, those(all.before, State::passed),
                           those(all.after, State::passed)};
    const Runs failing = those(all.after, State::failed);
    const bool failed_before = passed.before.empty() && !those(all.before, State::failed).empty();
    if (all.before.empty()) comparison_.added.push_back(all.name);
    if (all.after.empty()) return comparison_.vanished.push_back(all.name);

    if (!failing.empty() && failed_before) {
      add(all, Aspect::check, Change::same, "it fails on both sides: " + failing[0]->reason);
    } else if (!failing.empty()) {
      if (failing[0]->is_peer && passed.before.empty()) return;
      add(all, Aspect::check, Change::worse,
          fmt::format("in {} of {} runs: {}", failing.size(), all.after.size(),
                      failing[0]->reason));
    } else if (passed.after.empty()) {
      if (passed.before.empty()) return;
      add(all, Aspect::check, Change::inconclusive, "no longer checked: " + all.after[0]->reason);
    } else if (failed_before) {
      add(all, Aspect::check, Change::better, "");
    } else if (!passed.before.empty()) {
      examine_figures(passed);
    } else if (!all.before.empty()) {
      comparison_.added.push_back(all.name);
    }
  }

  // Times and energies form one family of tests, so their verdicts wait until all are known.
  void judge_tests() {
    std::vector<double*> p_values;
    for (Finding& finding : comparison_.findings) {
      if (finding.test && finding.test->p) p_values.push_back(&*finding.test->p);
    }
    apply_holm(p_values);
    for (Finding& finding : comparison_.findings) {
      if (!finding.test || finding.margin) continue;
      const Margins margins{finding.aspect == Aspect::time ? rules_.margin : rules_.energy_margin,
                            rules_.wide_margin};
      finding.change = judge_ratio(*finding.test, margins);
      finding.margin = margins.for_test(*finding.test);
    }
  }

 private:
  Finding& add(const Benchmark& benchmark, Aspect aspect, Change change, std::string note) {
    return comparison_.findings.emplace_back(Finding{.benchmark = benchmark.name,
                                                     .aspect = aspect,
                                                     .change = change,
                                                     .runs_before = benchmark.before.size(),
                                                     .runs_after = benchmark.after.size(),
                                                     .note = std::move(note)});
  }

  void examine_figures(const Benchmark& benchmark) {
    const bool timed = examine_noisy(benchmark, Aspect::time, &Measurement::seconds);
    const auto unsure = std::ranges::find_if(benchmark.after, &Measurement::unsure);
    if (unsure != benchmark.after.end() &&
        std::ranges::none_of(benchmark.before, &Measurement::unsure)) {
      add(benchmark, Aspect::check, Change::inconclusive, (*unsure)->reason);
    } else if (!timed) {
      add(benchmark, Aspect::check, Change::same, "it passes, and has no time on either side");
    }
    examine_noisy(benchmark, Aspect::energy, &Measurement::joules);
    examine_memory(benchmark);
    if (!same_problem(*benchmark.before[0], *benchmark.after[0])) return;
    for (const auto& [check, error] : benchmark.after[0]->errors) examine_error(benchmark, check);
    for (const std::string& check : benchmark.before[0]->checks) {
      if (benchmark.after[0]->checks.contains(check)) continue;
      comparison_.warnings.push_back(
          fmt::format("{}: the check '{}' is no longer made", benchmark.name, check));
    }
  }

  bool examine_noisy(const Benchmark& benchmark, Aspect aspect, Figure figure) {
    const Side before = side_of(benchmark.before, figure);
    const Side after = side_of(benchmark.after, figure);
    if (before.values.empty() && after.values.empty()) return false;
    if (!before.values.empty() && !after.values.empty()) {
      add(benchmark, aspect, Change::inconclusive, "").test = test_ratio(before, after);
    } else if (aspect == Aspect::time) {
      add(benchmark, aspect, Change::inconclusive, "only one side has a time");
    }
    return true;
  }

  // These figures barely vary, or vary in jumps, so every run must clear the margin.
  Finding& add_steady(const Benchmark& benchmark, Aspect aspect, const Side& before,
                      const Side& after, double margin) {
    const RatioTest test = test_ratio(before, after);
    const Change change = test.gap > 1 + margin         ? Change::worse
                          : test.gap < 1 / (1 + margin) ? Change::better
                                                        : Change::same;
    Finding& finding = add(benchmark, aspect, change, "");
    finding.test = {.before = test.before, .after = test.after, .ratio = test.ratio};
    finding.margin = margin;
    return finding;
  }

  void examine_memory(const Benchmark& benchmark) {
    const Side before = side_of(benchmark.before, &Measurement::bytes);
    const Side after = side_of(benchmark.after, &Measurement::bytes);
    if (before.values.empty() || after.values.empty()) return;
    const double one_step =
        benchmark.after[0]->bytes_step /
        std::min(std::ranges::min(before.values), std::ranges::min(after.values));
    add_steady(benchmark, Aspect::memory, before, after, std::max(rules_.memory_margin, one_step));
  }

  void examine_error(const Benchmark& benchmark, const std::string& check) {
    const auto old = benchmark.before[0]->errors.find(check);
    if (old == benchmark.before[0]->errors.end()) return;
    const double negligible = negligible_error_share * old->second.limit;
    if (!(negligible > 0)) return;
    const auto errors = [&](const Runs& runs) {
      Side side;
      for (const Measurement* run : runs) {
        if (!run->errors.contains(check)) continue;
        side.values.push_back(std::max(run->errors.at(check).error, negligible));
      }
      return side;
    };
    const double limit = benchmark.after[0]->errors.at(check).limit;
    Finding& finding = add_steady(benchmark, Aspect::error, errors(benchmark.before),
                                  errors(benchmark.after), rules_.error_factor - 1);
    finding.check = check;
    finding.note =
        fmt::format("the check '{}', whose limit is {:.1e}; errors under {:.1e} count as that",
                    check, limit, negligible);
    if (limit > old->second.limit * notable_limit_growth) {
      comparison_.warnings.push_back(fmt::format("{}: the limit of '{}' grew from {:.2e} to {:.2e}",
                                                 benchmark.name, check, old->second.limit, limit));
    }
  }

  Comparison& comparison_;
  const GateRules& rules_;
};

}  // namespace

std::string_view Finding::verdict() const {
  using Words = std::array<std::string_view, 4>;
  const Words words = aspect == Aspect::time    ? Words{"same", "slower", "faster", "inconclusive"}
                      : aspect == Aspect::check ? Words{"same", "fails", "mended", "inconclusive"}
                                                : Words{"same", "worse", "better", "inconclusive"};
  return words[static_cast<std::size_t>(change)];
}

std::string_view Finding::aspect_name() const {
  return std::array{"time", "energy", "memory", "error", "check"}[static_cast<std::size_t>(aspect)];
}

std::size_t Comparison::count(Change change) const {
  return std::ranges::count(findings, change, &Finding::change);
}

ExitStatus Comparison::exit_status() const {
  if (count(Change::worse) > 0) return ExitStatus::failed;
  return rules.strict && count(Change::inconclusive) > 0 ? ExitStatus::inconclusive
                                                         : ExitStatus::held;
}

Comparison compare(const ResultFiles& before, const ResultFiles& after, const GateRules& rules) {
  Comparison comparison{.rules = rules, .warnings = mismatches(before, after)};
  Gate gate(comparison);
  for (const Benchmark& benchmark : pair_up(before, after)) gate.examine(benchmark);
  gate.judge_tests();
  if (comparison.findings.empty()) {
    const auto sample = [](const std::vector<std::string>& names) {
      return names.empty() ? "none" : fmt::format("{}, such as '{}'", names.size(), names[0]);
    };
    throw InputError(fmt::format(
        "no benchmark ran on both sides, so nothing can be compared; a skipped one did not run. "
        "Vanished: {}. New: {}",
        sample(comparison.vanished), sample(comparison.added)));
  }
  return comparison;
}

}  // namespace reprise::harness
