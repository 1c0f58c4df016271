#include "harness/core/agreement/statistical.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

using testing::HasSubstr;

class Noise {
 public:
  explicit Noise(std::uint64_t seed) : stream_(seed) {}

  double normal() { return stream_.normal(draws_++); }

  std::vector<double> samples(int count, double mean, double deviation) {
    std::vector<double> values(count);
    for (double& value : values) value = mean + deviation * normal();
    return values;
  }

  // Autoregressive, with unit variance and this integrated autocorrelation time.
  std::vector<double> chain(int count, double time) {
    const double memory = (2 * time - 1) / (2 * time + 1);
    std::vector<double> values{normal()};
    while (std::ssize(values) < count)
      values.push_back(memory * values.back() + std::sqrt(1 - memory * memory) * normal());
    return values;
  }

  // Flat, but for a random tilt that correlates all bins, and the given one.
  Rows histograms(int runs, int bins, double tilt = 0) {
    Rows rows(runs);
    for (auto& row : rows) {
      const double slope = tilt + 0.05 * normal();
      for (int bin = 0; bin < bins; ++bin)
        row.push_back(1000 * (1 + slope * (2.0 * bin / (bins - 1) - 1) + 0.02 * normal()));
    }
    return rows;
  }

 private:
  SplitMix stream_;
  std::uint64_t draws_ = 0;
};

bool all_pass(const std::vector<Check>& checks) {
  return std::ranges::all_of(checks, &Check::passed);
}

template <class AddTests>
double failing_share(int trials, double rate, const AddTests& add_tests) {
  Noise noise(1);
  int failed = 0;
  for (int trial = 0; trial < trials; ++trial) {
    StatisticalTests tests;
    add_tests(tests, noise);
    failed += all_pass(tests.checks(rate)) ? 0 : 1;
  }
  return 1.0 * failed / trials;
}

// Each margin below is four binomial standard deviations.
TEST(FalseAlarms, ComeAtTheStatedRateForUnequalSides) {
  EXPECT_NEAR(failing_share(10000, 0.05,
                            [](StatisticalTests& tests, Noise& noise) {
                              tests.means({"x"}, mean_of(noise.samples(8, 1, 3)),
                                          mean_of(noise.samples(30, 1, 1)));
                            }),
              0.05, 0.009);
}

TEST(FalseAlarms, AreCountedOverAllObservables) {
  EXPECT_NEAR(failing_share(3000, 0.05,
                            [](StatisticalTests& tests, Noise& noise) {
                              for (int i = 0; i < 10; ++i)
                                tests.means({"x"}, mean_of(noise.samples(16, 1, 1)), {1});
                            }),
              0.049, 0.016);
}

TEST(FalseAlarms, ComeAtTheStatedRateForVariances) {
  EXPECT_NEAR(failing_share(5000, 0.05,
                            [](StatisticalTests& tests, Noise& noise) {
                              tests.variances({"x"}, variance_of(noise.samples(6, 0, 2)),
                                              variance_of(noise.samples(20, 0, 2)));
                            }),
              0.05, 0.013);
}

TEST(FalseAlarms, StayWithinTheRateForCorrelatedBins) {
  const double exact = failing_share(1000, 0.1, [](StatisticalTests& tests, Noise& noise) {
    tests.profiles({"h"}, noise.histograms(16, 12), {std::vector(12, 1.0)});
  });
  EXPECT_THAT(exact, testing::AllOf(testing::Gt(0.03), testing::Lt(0.1 + 0.038)));
  EXPECT_LT(failing_share(500, 0.1,
                          [](StatisticalTests& tests, Noise& noise) {
                            tests.profiles({"h"}, noise.histograms(16, 12),
                                           noise.histograms(24, 12));
                          }),
            0.1);
}

TEST(FalseAlarms, StayNearTheRateForBlocksOfOneCorrelatedChain) {
  EXPECT_NEAR(
      failing_share(1000, 0.05,
                    [](StatisticalTests& tests, Noise& noise) {
                      const std::vector<double> chain = noise.chain(4096, 4);
                      const std::int64_t length = correlation_of({chain}).block_length;
                      std::vector<double> means;
                      for (std::int64_t first = 0; first < 4096; first += length)
                        means.push_back(1 + mean_of(std::span(chain).subspan(first, length)).value);
                      tests.means({"x"}, mean_of(means), {1});
                    }),
      0.05, 0.028);
}

TEST(Welch, HasTheKnownLimitsAtOneInAMillion) {
  for (const auto& [freedom, limit] :
       {std::pair<double, double>{INFINITY, 4.9}, {31, 6.1}, {15, 7.9}}) {
    StatisticalTests tests;
    tests.means({"x"}, {1, 0.01, freedom}, {1});
    EXPECT_NEAR(tests.checks()[0].limit, limit, 0.05);
  }
}

TEST(Welch, CatchesTheBiasThatItSaysItCan) {
  StatisticalTests known;
  known.means({"x"}, {10, 0.25, 15}, {10});
  const double bias = 10 * *known.checks(0.01)[0].sensitivity->detectable_bias;
  const auto caught = [](double shift) {
    return failing_share(3000, 0.01, [&](StatisticalTests& tests, Noise& noise) {
      tests.means({"x"}, mean_of(noise.samples(16, 10 + shift, 1)), {10});
    });
  };
  EXPECT_NEAR(caught(bias), 0.99, 0.008);
  EXPECT_LT(caught(bias / 2), 0.6);
}

TEST(Welch, IsInconclusiveWhenNoiseCouldHideTheMargin) {
  StatisticalTests tests;
  tests.means({"sharp", Against::oracle, 0.01}, {1, 0.001}, {1});
  tests.means({"noisy", Against::oracle, 0.01}, {1, 0.002}, {1});
  tests.means({"unknown", Against::oracle, 0.01}, {1, NAN, 0}, {1});
  const std::vector<Check> checks = tests.checks();
  EXPECT_TRUE(all_pass(checks));
  EXPECT_TRUE(checks[0].sensitivity->conclusive());
  EXPECT_THAT(checks[1].detail, HasSubstr("a bias under 0.015 could go unseen"));
  EXPECT_FALSE(checks[2].sensitivity->conclusive());
}

TEST(Welch, FailsNotANumberAndAWrongConstant) {
  for (const Estimate& got :
       {Estimate{NAN, NAN, 0}, {NAN, 0.1, 10}, {INFINITY, 0.1, 10}, {1.001, 0, 10}}) {
    StatisticalTests tests;
    tests.means({"x"}, got, {1});
    EXPECT_FALSE(tests.checks()[0].passed) << got.value;
  }
}

TEST(Variances, FailInBothDirections) {
  Noise noise(2);
  StatisticalTests tests;
  for (const double deviation : {0.0, 0.2, 5.0})
    tests.variances({"x"}, variance_of(noise.samples(32, 0, deviation)), {1});
  const std::vector<Check> checks = tests.checks();
  EXPECT_THAT(checks[0].detail, HasSubstr("too alike"));
  EXPECT_THAT(checks[1].detail, HasSubstr("too alike"));
  EXPECT_THAT(checks[2].detail, HasSubstr("fewer independent samples"));
}

TEST(Profiles, FindOneWrongBinAndABendThatTheTiltHides) {
  Noise noise(3);
  Rows spiked = noise.histograms(32, 64);
  for (auto& row : spiked) row[30] *= 1.1;
  Rows bent = noise.histograms(32, 64);
  for (auto& row : bent) {
    for (int bin = 0; bin < 64; ++bin) row[bin] *= 1 + 0.012 * std::cos(bin * 0.2);
  }
  StatisticalTests tests;
  tests.profiles({"spiked"}, spiked, {std::vector(64, 1.0)});
  tests.profiles({"bent"}, bent, {std::vector(64, 1.0)});
  const std::vector<Check> checks = tests.checks();
  EXPECT_THAT(checks[0].detail, HasSubstr("bins 30 to 30"));
  EXPECT_TRUE(checks[2].passed);
  EXPECT_THAT(checks[3].detail, HasSubstr("differs as a whole"));
}

TEST(Profiles, MergeBinsThatAreOftenEmpty) {
  Rows sparse = Noise(4).histograms(16, 6);
  for (auto& row : sparse) row[0] = 0;
  StatisticalTests tests;
  tests.profiles({"h"}, sparse, {{1e-6, 1, 1, 1, 1, 1}});
  EXPECT_TRUE(tests.checks()[0].passed);
  EXPECT_THAT(tests.checks()[0].reason, HasSubstr("worst of 5 ranges"));
}

TEST(Jackknife, GivesTheStandardErrorOfAMean) {
  const std::vector<double> values = Noise(5).samples(20, 3, 1);
  Rows blocks;
  for (const double value : values) blocks.push_back({1, value});
  const Estimate found = jackknife(
      blocks, [](std::span<const double> sums) { return std::vector{sums[1] / sums[0]}; })[0];
  EXPECT_NEAR(found.value, mean_of(values).value, 1e-14);
  EXPECT_NEAR(found.error, mean_of(values).error, 1e-13);
}

TEST(Correlation, FindsTheTimeOfAChainOrSaysThatItIsTooShort) {
  Noise noise(6);
  for (const double time : {0.5, 10.0}) {
    const Estimate found = correlation_of({noise.chain(200000, time)}).time;
    EXPECT_NEAR(found.value, time, 4 * found.error);
    EXPECT_LT(found.error, 0.1 * time);
  }
  EXPECT_EQ(correlation_of({noise.chain(100, 50)}).block_length, 0);
}

}  // namespace
}  // namespace reprise::harness
