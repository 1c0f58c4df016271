#include "harness/runner/ports/monte_carlo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/agreement/statistical.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

// With fewer, the test of the variance sees next to nothing.
constexpr int least_runs = 20;
constexpr int most_runs = 200;
constexpr int runs_at_a_time = 4;
// A quick port is run for the first of these, to see a smaller bias. Any is run for up to the
// second, if that may reach the margin.
constexpr double sharpening_seconds = 3;
constexpr double patience_seconds = 60;
// A failure counts after the first runs and after the last.
constexpr double looks = 2;
// This keeps the limit on a ratio of variances above 5, so that a port may order its updates in
// another way.
constexpr double most_freedom = 40;

constexpr auto variance_of_prefix = "the variance of ";

class SeededRuns {
 public:
  SeededRuns(const Porting& porting, std::uint64_t seed, const RunWithSeed& run)
      : porting_(porting), seeds_(seed), run_(run) {}

  void run_up_to(int count) {
    for (; runs_ < count; ++runs_) {
      // Of 31 bits, which every language's generator takes.
      const Arrays outputs = run_(seeds_.bits(runs_) >> 33);
      for (const Porting::Estimated& estimate : porting_.estimates) {
        const Array values = outputs.at(estimate.name).converted(DType::f64);
        rows[estimate.name].emplace_back(values.values<double>().begin(),
                                         values.values<double>().end());
      }
    }
  }

  std::map<std::string, Rows> rows;

 private:
  const Porting& porting_;
  SplitMix seeds_;
  const RunWithSeed& run_;
  int runs_ = 0;
};

// The elements may be as correlated as one, so they add no degrees of freedom.
Estimate mean_variance(const Rows& rows) {
  Estimate mean{0, 0, std::min(static_cast<double>(rows.size()) - 1, most_freedom)};
  for (std::size_t i = 0; i < rows.front().size(); ++i) {
    const double variance = variance_of(column_of(rows, i)).value;
    if (std::isfinite(variance)) mean.value += variance / static_cast<double>(rows.front().size());
  }
  return mean;
}

std::vector<Check> test(const Porting& porting, const Port& port, const SeededRuns& ours,
                        const SeededRuns& theirs) {
  StatisticalTests tests;
  for (const Porting::Estimated& estimate : porting.estimates) {
    const Subject subject{estimate.name, Against::reference, port.margin.value_or(estimate.margin)};
    const Rows& got = ours.rows.at(estimate.name);
    const Rows& expected = theirs.rows.at(estimate.name);
    if (estimate.histogram) {
      tests.profiles(subject, got, expected);
    } else {
      tests.fields(subject, got, expected);
    }
    tests.variances({variance_of_prefix + estimate.name, Against::reference}, mean_variance(got),
                    mean_variance(expected));
  }
  return tests.checks(false_alarms_per_case / looks);
}

// By how much the samples fall short: 1 or less if they decide.
double shortfall(const std::vector<Check>& checks) {
  double factor = 0;
  for (const Check& check : checks) {
    const Sensitivity& seen = *check.sensitivity;
    if (seen.margin)
      factor =
          std::max(factor, std::pow(seen.detectable_bias.value_or(INFINITY) / *seen.margin, 2));
  }
  return factor;
}

}  // namespace

void compare_runs(const Porting& porting, const Port& port, std::uint64_t seed,
                  const RunWithSeed& run_port, const RunWithSeed& run_reference, Verdict& verdict) {
  SeededRuns ours(porting, seed, run_port);
  SeededRuns theirs(porting, ~seed, run_reference);
  const auto test_after = [&](int runs) {
    ours.run_up_to(runs);
    theirs.run_up_to(runs);
    return test(porting, port, ours, theirs);
  };
  const Stopwatch clock;
  int runs = port.runs.value_or(least_runs);
  std::vector<Check> checks = test_after(runs);
  for (const bool extend = !port.runs && all_passed(checks); extend && runs < most_runs;) {
    const double factor = shortfall(checks);
    const bool within_reach = factor > 1 && runs * factor <= most_runs;
    if (clock.seconds() > (within_reach ? patience_seconds : sharpening_seconds)) break;
    checks = test_after(runs += runs_at_a_time);
  }

  const double needed = std::ceil(runs * shortfall(checks));
  const bool passed = all_passed(checks);
  for (Check& check : checks) {
    if (!passed && check.passed) check.detail.clear();
    if (passed && !check.sensitivity->conclusive() && std::isfinite(needed)) {
      check.detail += fmt::format(
          ". About {0:.0f} runs would decide it (--runs {0:.0f}), or {1:.1f} times the samples in "
          "each of these {2}",
          needed, needed / runs, runs);
    }
    verdict.checks.push_back(check);
  }
  if (!passed && std::ranges::all_of(checks, [](const Check& check) {
        return check.passed || check.name.starts_with(variance_of_prefix);
      })) {
    verdict.diagnosis.emplace_back(
        "its means agree, and only its variance is off: check that it uses the seed, takes all the "
        "samples, and has the reference's kind of update");
  }
  verdict.observables["runs"] = {runs};
  for (const auto& [name, rows] : ours.rows) {
    const Estimate mean = mean_of(column_of(rows, 0));
    if (rows.front().size() == 1) verdict.observables[name] = {mean.value, mean.error};
  }
}

}  // namespace reprise::harness
