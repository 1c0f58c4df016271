#include "harness/core/agreement/statistical.hpp"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/non_central_f.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/agreement/profile.hpp"

namespace reprise::harness {
namespace {

constexpr double miss_rate = 0.01;
// A relative bias that a test should see, if it is to be called strong.
constexpr double weak_bias = 0.25;
// Between an exact value and a mean of samples that are all alike.
constexpr double rounding = 1e-12;
// Past this, the distributions equal their limits.
constexpr double many = 1e7;
// A sharper F test would see the jackknife's own bias, and any slight lack of normality.
constexpr double max_variance_freedom = 200;
constexpr std::size_t max_profile_ranges = 8;

double t_above(double tail, double freedom) {
  return quantile(complement(boost::math::students_t(std::min(freedom, many)), tail));
}

double f_above(double tail, double numerator, double denominator) {
  const boost::math::fisher_f f(std::min(numerator, many), std::min(denominator, many));
  return quantile(complement(f, tail));
}

// The defaults are those of a run too short to test.
struct Outcome {
  double statistic = 0;
  double limit = 0;
  double detectable_bias = INFINITY;
  std::string reason = "too few independent samples to test";
  std::string finding;                 // What a failure says.
  double detectable_shift = INFINITY;  // Of a mean, in its own units.
};

Check to_check(const Subject& subject, double rate, const Outcome& outcome) {
  Check check = check_bound(subject.name, subject.against, outcome.statistic,
                            {outcome.limit, 1, outcome.reason}, outcome.finding);
  check.kind = CheckKind::statistical;
  check.sensitivity = {.false_alarm_rate = rate, .margin = subject.margin};
  const bool sees = std::isfinite(outcome.detectable_bias);
  if (sees) check.sensitivity->detectable_bias = outcome.detectable_bias;
  if (check.passed && !check.sensitivity->conclusive()) {
    check.detail = fmt::format(
        "{}: the margin is {:g}, but {}; take more runs or samples", subject.name, *subject.margin,
        sees ? fmt::format("a bias under {:.2g} could go unseen", outcome.detectable_bias)
             : "there are too few independent samples");
  }
  return check;
}

Outcome welch(const std::string& name, const Estimate& got, const Estimate& expected, double rate) {
  const Estimate difference = weighted_sum(std::array{got, expected}, std::array{1.0, -1.0});
  if (std::isfinite(difference.value) &&
      !(difference.freedom >= 1 && std::isfinite(difference.error))) {
    return {};
  }
  const double freedom = difference.freedom >= 1 ? difference.freedom : 1;
  const double error = std::max(difference.error, rounding * std::abs(expected.value));
  const double limit = t_above(rate / 2, freedom);
  const double shift = (limit + t_above(miss_rate, freedom)) * error;
  return {
      .statistic = difference.value == 0 ? 0 : std::abs(difference.value) / error,
      .limit = limit,
      .detectable_bias = shift / std::abs(expected.value),
      .reason = fmt::format("Welch's t at {:.3g} degrees of freedom; biases are relative", freedom),
      .finding = fmt::format(
          "{} is {:.8g}, expected {:.8g}{}", name, got.value, expected.value,
          std::isfinite(error) ? fmt::format(", with a standard error of {:.2g}", error) : ""),
      .detectable_shift = shift};
}

Outcome worst_element(const std::string& name, const Rows& got, const Rows& expected, double rate) {
  const std::size_t count = got.front().size();
  Outcome worst{.limit = 1};
  double scale = 0;
  double detectable = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Estimate ours = mean_of(column_of(got, i));
    const Estimate theirs = mean_of(column_of(expected, i));
    if (std::isinf(theirs.value) && ours.value == theirs.value) continue;
    const Outcome outcome = welch(count == 1 ? name : fmt::format("element {} of {}", i, name),
                                  ours, theirs, rate / static_cast<double>(count));
    if (std::isfinite(theirs.value)) scale = std::max(scale, std::abs(theirs.value));
    detectable = std::max(detectable, outcome.detectable_shift);
    if (!std::isnan(worst.statistic) &&
        !(outcome.statistic / outcome.limit < worst.statistic / worst.limit))
      worst = outcome;
  }
  worst.detectable_bias = detectable == 0 ? 0 : detectable / scale;
  return worst;
}

Outcome worst_range(const std::string& name, const Rows& got, const Rows& expected, double rate) {
  const std::vector<std::size_t> ends = steady_ranges(got, expected);
  if (ends.size() < 2 || got.size() < 2) return {};
  const Profile ours = profile_of(got, ends);
  const Profile theirs = profile_of(expected, ends);
  Outcome worst{.limit = 1};
  double detectable = 0;
  for (std::size_t range = 0; range < ends.size(); ++range) {
    const std::string label = fmt::format("the share of {} in bins {} to {}", name,
                                          range == 0 ? 0 : ends[range - 1], ends[range] - 1);
    const Outcome outcome = welch(label, ours.share(range), theirs.share(range),
                                  rate / static_cast<double>(ends.size()));
    detectable = std::max(detectable, outcome.detectable_bias);
    if (outcome.statistic / outcome.limit >= worst.statistic / worst.limit) worst = outcome;
  }
  worst.detectable_bias = detectable;
  worst.reason = fmt::format("the worst of {} ranges of bins, by {}", ends.size(), worst.reason);
  return worst;
}

Outcome whole_profile(const std::string& name, const Rows& got, const Rows& expected, double rate) {
  // The smaller side's degrees of freedom are safe whatever the two covariances are.
  const std::size_t runs =
      expected.size() == 1 ? got.size() : std::min(got.size(), expected.size());
  const std::vector<std::size_t> fine = steady_ranges(got, expected);
  const std::size_t count = std::min({fine.size(), max_profile_ranges, runs / 2});
  if (count < 2) return {};
  std::vector<std::size_t> ends(count);
  for (std::size_t i = 0; i < count; ++i) ends[i] = fine[(i + 1) * fine.size() / count - 1];

  const Profile ours = profile_of(got, ends);
  const Profile theirs = profile_of(expected, ends);
  const auto [squared, dimensions] = distance_between(ours, theirs);
  if (dimensions == 0) return {};
  const double rest = static_cast<double>(runs) - dimensions;
  const double limit = f_above(rate, dimensions, rest);
  // A shift of one range by s of its errors has a non-centrality of s^2 or more.
  double shift = 1;
  while (cdf(boost::math::non_central_f(dimensions, rest, shift * shift), limit) > miss_rate) {
    shift *= 1.05;
    if (shift > 1e3) return {};
  }
  double noise = 0;
  for (std::size_t i = 0; i < count; ++i) {
    noise = std::max(
        noise, std::hypot(ours.share(i).error, theirs.share(i).error) / theirs.share(i).value);
  }
  return {.statistic = squared * rest / (dimensions * static_cast<double>(runs - 1)),
          .limit = limit,
          .detectable_bias = shift * noise,
          .reason = fmt::format(
              "Hotelling's F over {} ranges of bins and {} runs; biases are relative", count, runs),
          .finding = fmt::format("{} differs as a whole", name)};
}

Outcome variance_ratio(const std::string& name, const Estimate& got, const Estimate& expected,
                       double rate) {
  if (!(got.freedom >= 1 && expected.freedom >= 1 && expected.value > 0)) return {};
  const double ours = std::min(got.freedom, max_variance_freedom);
  const double theirs = std::min(expected.freedom, max_variance_freedom);
  const bool larger = got.value >= expected.value;
  const auto limit_of = [&](bool upwards, double tail) {
    return upwards ? f_above(tail, ours, theirs) : f_above(tail, theirs, ours);
  };
  const auto detectable = [&](bool upwards) {
    return limit_of(upwards, rate / 2) * limit_of(!upwards, miss_rate);
  };
  return {
      .statistic = larger ? got.value / expected.value : expected.value / got.value,
      .limit = limit_of(larger, rate / 2),
      .detectable_bias = std::max(detectable(true), detectable(false)),
      .reason = fmt::format("F, the larger variance over the smaller, at {:.3g} and {:.3g} "
                            "degrees of freedom; a bias is a factor either way",
                            ours, theirs),
      .finding = fmt::format("{} is {:.3g}, expected {:.3g}: {}", name, got.value, expected.value,
                             larger ? "the runs hold fewer independent samples than they claim"
                                    : "the runs are too alike, as if they shared random numbers")};
}

Outcome bernstein(const std::string& name, const Score& score, double rate) {
  const auto beyond = [&](double tail) {
    const double reach = -std::log(tail) * score.largest_term / 3;
    return reach + std::sqrt(reach * reach - 2 * std::log(tail) * score.variance);
  };
  return {.statistic = std::abs(score.sum),
          .limit = beyond(rate / 2),
          .detectable_bias = (beyond(rate / 2) + beyond(miss_rate)) / std::abs(score.slope),
          .reason = "Bernstein's bound on a sum of independent terms; a bias is " + score.bias,
          .finding = fmt::format("{} is off as by {} of {:.2g}", name, score.bias,
                                 score.sum / score.slope)};
}

}  // namespace

void StatisticalTests::means(const Subject& subject, const Estimate& got,
                             const Estimate& expected) {
  tests_.emplace_back([=](double rate) {
    return to_check(subject, rate, welch(subject.name, got, expected, rate));
  });
}

void StatisticalTests::fields(const Subject& subject, const Rows& got, const Rows& expected) {
  tests_.emplace_back([=](double rate) {
    return to_check(subject, rate, worst_element(subject.name, got, expected, rate));
  });
}

void StatisticalTests::variances(const Subject& subject, const Estimate& got,
                                 const Estimate& expected) {
  tests_.emplace_back([=](double rate) {
    return to_check(subject, rate, variance_ratio(subject.name, got, expected, rate));
  });
}

void StatisticalTests::profiles(const Subject& subject, const Rows& got, const Rows& expected) {
  tests_.emplace_back([=](double rate) {
    return to_check(subject, rate, worst_range(subject.name, got, expected, rate));
  });
  tests_.emplace_back([=](double rate) {
    return to_check({subject.name + " as a whole", subject.against}, rate,
                    whole_profile(subject.name, got, expected, rate));
  });
}

void StatisticalTests::score(const Subject& subject, const Score& score) {
  tests_.emplace_back(
      [=](double rate) { return to_check(subject, rate, bernstein(subject.name, score, rate)); });
}

void StatisticalTests::too_short(const Subject& subject) {
  tests_.emplace_back([=](double rate) { return to_check(subject, rate, {}); });
}

std::vector<Check> StatisticalTests::checks(double false_alarm_rate) const {
  std::vector<Check> made;
  made.reserve(tests_.size());
  for (const auto& test : tests_)
    made.push_back(test(false_alarm_rate / static_cast<double>(tests_.size())));
  const auto is_weak = [](const Check& check) {
    return check.detail.empty() && check.sensitivity->detectable_bias.value_or(1) > weak_bias;
  };
  if (!made.empty() && std::ranges::all_of(made, is_weak)) {
    made.front().detail = "weak check: too few samples for the statistical tests to show much";
  }
  return made;
}

}  // namespace reprise::harness
