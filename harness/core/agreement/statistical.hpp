// Checks of Monte Carlo results. The tests of one run are gathered first, so that they can share
// one false-alarm rate.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/agreement/check.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::harness {

inline constexpr double false_alarms_per_case = 1e-6;

struct Subject {
  std::string name;
  Against against = Against::oracle;
  // If the test could miss a bias of this size, the run is inconclusive.
  std::optional<double> margin;
};

// The sum of independent terms, each of mean zero and known variance if the run is right.
struct Score {
  double sum = 0;
  double variance = 0;
  double largest_term = 0;  // That any could be, in magnitude.
  double slope = 0;         // Of the expected sum, by the bias.
  std::string bias;         // "a relative error in beta".
};

class StatisticalTests {
 public:
  // Welch's test. Biases are relative to the expected value.
  void means(const Subject& subject, const Estimate& got, const Estimate& expected);

  // The same for the worst element of an array, with a row from each run. Biases are relative to
  // the largest expected element.
  void fields(const Subject& subject, const Rows& got, const Rows& expected);

  // The F test, in both directions. A variance too small means repeated streams or a formula; one
  // too large means fewer independent samples than claimed.
  void variances(const Subject& subject, const Estimate& got, const Estimate& expected);

  // Two tests of histograms, one from each run: the worst range of bins, and the whole profile.
  // An `expected` of one row holds exact probabilities. Biases are relative to a range's share.
  void profiles(const Subject& subject, const Rows& got, const Rows& expected);

  // By Bernstein's inequality, which holds however few and however skewed the terms are.
  void score(const Subject& subject, const Score& score);

  // Records that the subject could not be tested.
  void too_short(const Subject& subject);

  // A right run fails one or more of them with this probability, at most.
  std::vector<Check> checks(double false_alarm_rate = false_alarms_per_case) const;

 private:
  std::vector<std::function<Check(double false_alarm_rate)>> tests_;
};

}  // namespace reprise::harness
