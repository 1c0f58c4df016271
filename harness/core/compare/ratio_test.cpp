#include "harness/core/compare/ratio_test.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace reprise::harness {
namespace {

// Five runs all fall to one side of five like them once in 126 times.
constexpr double enough_runs = 5;
constexpr double share_of_wide_margin_with_many_runs = 0.25;

double square(double x) {
  return x * x;
}

double gap_between(const Side& before, const Side& after) {
  const auto [before_least, before_most] = std::ranges::minmax(before.values);
  const auto [after_least, after_most] = std::ranges::minmax(after.values);
  return std::clamp(1.0, after_least / before_most, after_most / before_least);
}

struct Noise {
  double variance = 0;  // Of the difference between the means.
  double freedom = INFINITY;
};

Noise noise_of(const LogMoments& a, const LogMoments& b) {
  if (a.count == 1 || b.count == 1) {
    const LogMoments& many = a.count > 1 ? a : b;
    return {many.variance * (1 + 1 / many.count), many.count - 1};
  }
  const double share_a = a.variance / a.count;
  const double share_b = b.variance / b.count;
  return {share_a + share_b, square(share_a + share_b) / (square(share_a) / (a.count - 1) +
                                                          square(share_b) / (b.count - 1))};
}

// Runs that agree better than each knows its own value did so by luck, or by a coarse clock.
LogMoments moments_of(const Side& side) {
  constexpr double finest_error = 1e-9;
  LogMoments moments(side.values);
  moments.variance =
      std::max({moments.variance, square(side.relative_error.value_or(0)), square(finest_error)});
  return moments;
}

}  // namespace

LogMoments::LogMoments(std::span<const double> values) : count(static_cast<double>(values.size())) {
  for (const double value : values) mean += std::log(value) / count;
  if (values.size() < 2) return;
  for (const double value : values) variance += square(std::log(value) - mean) / (count - 1);
}

double two_sided_p(double t, double freedom) {
  return 2 * cdf(boost::math::students_t(freedom), -std::abs(t));
}

double half_width_in_errors(double freedom) {
  return quantile(boost::math::students_t(freedom), 0.975);
}

RatioTest test_ratio(const Side& before, const Side& after) {
  const LogMoments a = moments_of(before);
  const LogMoments b = moments_of(after);
  const double shift = b.mean - a.mean;
  RatioTest test{.before = std::exp(a.mean),
                 .after = std::exp(b.mean),
                 .ratio = std::exp(shift),
                 .single_runs = a.count == 1 && b.count == 1,
                 .many_runs = std::min(a.count, b.count) >= enough_runs,
                 .gap = gap_between(before, after)};
  if (test.single_runs && !(before.relative_error && after.relative_error)) return test;

  const Noise noise = test.single_runs ? Noise{a.variance + b.variance} : noise_of(a, b);
  const double error = std::sqrt(noise.variance);
  const double half_width = half_width_in_errors(noise.freedom) * error;
  test.low = std::exp(shift - half_width);
  test.high = std::exp(shift + half_width);
  test.p = two_sided_p(shift / error, noise.freedom);
  return test;
}

void apply_holm(std::span<double* const> p_values) {
  std::vector<double*> sorted(p_values.begin(), p_values.end());
  std::ranges::sort(sorted, {}, [](const double* p) { return *p; });
  double running = 0;
  auto remaining = static_cast<double>(sorted.size());
  for (double* p : sorted) *p = running = std::clamp(*p * remaining--, running, 1.0);
}

double Margins::for_test(const RatioTest& test) const {
  return test.single_runs ? std::max(usual, wide) : usual;
}

Change judge_ratio(const RatioTest& test, const Margins& margins) {
  const auto beyond = [](double ratio, double margin) {
    return std::abs(std::log(ratio)) > std::log1p(margin);
  };
  const double margin = margins.for_test(test);
  const double low = test.low.value_or(test.ratio);
  const double high = test.high.value_or(test.ratio);

  const bool significant =
      test.p && *test.p < false_alarms_per_comparison && beyond(test.ratio, margin);
  // A t test has little power with two or three runs a side, and one wild run can blind it.
  const double clear = margins.wide * (test.many_runs ? share_of_wide_margin_with_many_runs : 1);
  const bool far_apart = beyond(test.gap, std::max(margins.usual, clear)) &&
                         (!test.single_runs || low > 1 || high < 1);
  if (significant || far_apart) return test.ratio > 1 ? Change::worse : Change::better;
  // The wide margin keeps noise from being called a change. It makes nothing the same.
  return beyond(low, margins.usual) || beyond(high, margins.usual) ? Change::inconclusive
                                                                   : Change::same;
}

}  // namespace reprise::harness
