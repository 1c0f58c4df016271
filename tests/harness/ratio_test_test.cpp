#include "harness/core/compare/ratio_test.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace reprise::harness {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr Margins margins{.usual = 0.02, .wide = 0.4};

Change judged(const Side& before, const Side& after) {
  return judge_ratio(test_ratio(before, after), margins);
}

// scipy.stats.ttest_ind(log(after), log(before), equal_var=False)
TEST(RatioTest, IsWelchsTestOnLogarithms) {
  const RatioTest test = test_ratio({{10, 10.4, 9.7, 10.1, 10.2}}, {{11, 10.6, 11.9}});
  EXPECT_NEAR(*test.p, 0.08373017544, 1e-9);
  EXPECT_NEAR(*test.low, 0.97194705953, 1e-9);
  EXPECT_NEAR(*test.high, 1.26036717346, 1e-9);
}

TEST(RatioTest, HolmScalesByRankAndStaysMonotone) {
  std::vector<double> p{0.04, 0.001, 0.03, 0.9};
  apply_holm(std::vector{&p[0], &p[1], &p[2], &p[3]});
  EXPECT_THAT(p, Pointwise(DoubleNear(1e-12), {0.09, 0.004, 0.09, 0.9}));
}

TEST(RatioTest, AChangeMustBeBothSignificantAndBeyondTheMargin) {
  const Side before{{1, 1.001, 0.999, 1.002, 0.998}};
  EXPECT_EQ(judged(before, {{1.01, 1.011, 1.009, 1.012, 1.008}}), Change::same);
  EXPECT_EQ(judged(before, {{1.05, 1.051, 1.049, 1.052, 1.048}}), Change::worse);
  EXPECT_EQ(judged(before, {{0.95, 0.951, 0.949, 0.952, 0.948}}), Change::better);
  EXPECT_EQ(judged(before, {{1.3, 0.9, 1.0, 1.2, 0.95}}), Change::inconclusive);
}

TEST(RatioTest, OneRunASideGetsTheWideMarginHoweverQuietItWas) {
  EXPECT_EQ(judged({{1}, 1e-4}, {{1.01}, 1e-4}), Change::same);
  EXPECT_EQ(judged({{1}, 1e-4}, {{1.2}, 1e-4}), Change::inconclusive);
  EXPECT_EQ(judged({{1}, 1e-4}, {{2}, 1e-4}), Change::worse);
  EXPECT_EQ(judged({{1}}, {{2}}), Change::worse);
  EXPECT_EQ(judged({{1}, 0.5}, {{1.5}, 0.5}), Change::inconclusive);
  EXPECT_FALSE(test_ratio({{1}}, {{2}}).low);
}

TEST(RatioTest, TwoNoisyRunsASideStillCatchADoubling) {
  EXPECT_EQ(judged({{1, 1.15}}, {{2, 2.3}}), Change::worse);
}

TEST(RatioTest, OneWildRunDoesNotHideAClearSlowdown) {
  const Side before{{100, 101, 99, 100, 100.5}};
  EXPECT_EQ(judged(before, {{130, 131, 129, 130, 200}}), Change::worse);
  EXPECT_EQ(judged(before, {{102, 103, 102, 103, 200}}), Change::inconclusive);
}

TEST(RatioTest, OneRunBorrowsTheOtherSidesNoise) {
  EXPECT_EQ(judged({{1, 1.002, 0.998, 1.001, 0.999}}, {{1.1}}), Change::worse);
  EXPECT_EQ(judged({{1, 1.1, 0.9, 1.05, 0.95}}, {{1.1}}), Change::inconclusive);
}

TEST(RatioTest, RunsThatAgreeByLuckAreNoSurerThanEachIsAlone) {
  EXPECT_EQ(judged({{1, 1, 1}, 0.1}, {{1.05, 1.05, 1.05}, 0.1}), Change::inconclusive);
  EXPECT_EQ(judged({{1, 1, 1}}, {{1, 1, 1}}), Change::same);
}

TEST(RatioTest, IntervalsCoverTheTruthNineteenTimesInTwenty) {
  std::mt19937_64 generator(1);
  std::lognormal_distribution<double> noise(0, 0.1);
  for (const std::size_t runs_after : {1, 5}) {
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      Side before{std::vector<double>(5)};
      Side after{std::vector<double>(runs_after)};
      for (double& value : before.values) value = noise(generator);
      for (double& value : after.values) value = 1.3 * noise(generator);
      const RatioTest test = test_ratio(before, after);
      covered += *test.low < 1.3 && 1.3 < *test.high ? 1 : 0;
    }
    EXPECT_NEAR(covered, 1900, 40) << runs_after;
  }
}

}  // namespace
}  // namespace reprise::harness
