// Whether one side's process runs differ from the other's. This sees only numbers.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace reprise::harness {

// Over all the tests of one comparison, in both directions together.
inline constexpr double false_alarms_per_comparison = 0.01;

struct LogMoments {
  explicit LogMoments(std::span<const double> values);

  double count = 0;
  double mean = 0;
  double variance = 0;  // Zero for one value.
};

struct Side {
  std::vector<double> values;  // One for each process run.
  // The standard error of one value's logarithm, as its own process saw it.
  std::optional<double> relative_error;
};

struct RatioTest {
  double before = 0;  // Geometric means.
  double after = 0;
  double ratio = 1;
  // A 95% interval and a two-sided p-value. Empty if nothing tells the noise.
  std::optional<double> low;
  std::optional<double> high;
  std::optional<double> p;
  bool single_runs = false;  // So the noise between processes is unknown.
  bool many_runs = false;    // So noise alone would seldom put one side wholly past the other.
  // The two sides' nearest values, after over before; 1 if their ranges overlap.
  double gap = 1;
};

// Welch's test on logarithms. A side with one run borrows the other's variance.
RatioTest test_ratio(const Side& before, const Side& after);

// Student's t. Infinite `freedom` gives the normal distribution.
double two_sided_p(double t, double freedom);
double half_width_in_errors(double freedom);

// In place, and in the given order.
void apply_holm(std::span<double* const> p_values);

enum class Change { same, worse, better, inconclusive };

// Fractions: 0.02 lets a ratio from 1 / 1.02 to 1.02 be the same.
struct Margins {
  double usual = 0;
  double wide = 0;  // Beyond any noise between processes that a benchmark should have.

  double for_test(const RatioTest& test) const;
};

// Larger is worse. `test.p` is already corrected.
Change judge_ratio(const RatioTest& test, const Margins& margins);

}  // namespace reprise::harness
