#include <numbers>

#include "reference/svd/serial.hpp"
#include "tests/workloads/svd/trial.hpp"

namespace reprise::test {
namespace {

template <class T>
SvdTrial<T> solved(SvdTrial<T> trial, const svd::Options& options = {}) {
  for (std::int64_t matrix = 0; matrix < trial.shape.batch; ++matrix) {
    reference::jacobi_svd(trial.batch(), matrix, options);
  }
  return trial;
}

TEST(SvdReference, MeetsThePassMarkOnEveryFamilyTypeAndShape) {
  for_each_scalar([]<class T>(T) {
    for (const svd::Recipe& recipe : hard_recipes<T>()) {
      for (const svd::Shape shape :
           {svd::Shape{1, 1, 1}, {2, 2, 2}, {1, 1, 5}, {2, 23, 7}, {1, 7, 19}, {1, 40, 40}}) {
        solved(SvdTrial<T>(shape, recipe)).expect_correct();
      }
    }
  });
}

TEST(SvdReference, StaysAccurateOnLongColumns) {
  solved(long_columns<float>(1)).expect_correct();
  solved(long_columns<double>(2)).expect_correct();
}

TEST(SvdReference, ThreadsChangeNoBit) {
  const auto vectors_with = [](int count) {
    const Threads threads(count);
    SvdTrial<double> trial({40, 12, 9}, {});
    reference::batched_svd(trial.batch());
    EXPECT_TRUE(threads.found_parts());
    return trial.u;
  };
  EXPECT_EQ(vectors_with(3), vectors_with(1));
}

template <class T>
void expect_gram_correct(SvdTrial<T> trial) {
  const Threads threads(4);
  parallel_for(trial.shape.batch, [&](std::int64_t i) { reference::gram_svd(trial.batch(), i); });
  std::ranges::fill(trial.sweeps, 1);  // It counts none.
  trial.expect_correct();
}

TEST(SvdGram, MeetsThePassMarkOnEitherSideOfItsLimits) {
  for_each_scalar([]<class T>(T) {
    for (const svd::Shape shape : {svd::Shape{2, 300, 8},
                                   {1, 9, 80},
                                   {1, 40, 33},
                                   {1, 34, 50},
                                   {1, 1, 1},
                                   {2, 5, 3},
                                   {1, 19, 47},
                                   {2, 1100, 2},
                                   {1, 150, 70}}) {
      for (const svd::Recipe& recipe : hard_recipes<T>())
        expect_gram_correct(SvdTrial<T>(shape, recipe));
      for (const double condition : {1.0, 5.6, 7.9, 30.0}) {
        for (const auto family : {svd::Family::geo, svd::Family::cluster0, svd::Family::cluster1})
          expect_gram_correct(SvdTrial<T>(shape, {.family = family, .condition = condition}));
      }
    }
    expect_gram_correct(SvdTrial<T>({12, 200, 12}, {}, true));
  });
}

TEST(SvdGram, StaysAccurateOnLongColumns) {
  expect_gram_correct(long_columns<float>(1));
  expect_gram_correct(long_columns<double>(2));
}

TEST(SvdGram, ThreadsShareOneMatrixAndChangeNoBit) {
  for (const double condition : {2.0, 1e12}) {
    const auto vectors_with = [&](int count) {
      SvdTrial<double> trial({1, 9000, 21}, {.family = svd::Family::geo, .condition = condition});
      const Threads threads(count);
      reference::gram_svd(trial.batch(), 0);
      EXPECT_TRUE(threads.found_parts());
      return trial.u;
    };
    EXPECT_EQ(vectors_with(3), vectors_with(1));
  }
}

TEST(SvdReference, TakesARaggedBatch) {
  solved(SvdTrial<std::complex<double>>({30, 9, 12}, {}, true)).expect_correct();
}

TEST(SvdReference, GivesTheClosedFormOfTheBidiagonalMatrix) {
  const auto trial =
      solved(SvdTrial<double>({1, 33, 33}, {.family = svd::Family::bidiagonal_ones}));
  for (int k = 1; k <= 33; ++k)
    EXPECT_NEAR(trial.s[k - 1], 2 * std::cos(k * std::numbers::pi / 67), 1e-14);
}

TEST(SvdReference, NamesFaultsAndSolvesTheOtherMatrices) {
  auto trial = solved(trial_with_faults(6));
  expect_faults_named(trial);
  EXPECT_EQ(solved(SvdTrial<double>({1, 9, 9}, {}), {.max_sweeps = 2}).sweeps[0],
            svd::not_converged);
}

TEST(SvdFamilies, HaveTheSpectrumThatTheyPrescribe) {
  const auto values = [](svd::Family family) {
    return svd::oracle_values(
        SvdTrial<std::complex<double>>({1, 5, 3}, {.family = family, .condition = 4}).batch(), 0);
  };
  using Values = std::vector<double>;
  EXPECT_LT(svd::value_error(values(svd::Family::arith), Values{1, 0.625, 0.25}), 1e-15);
  EXPECT_LT(svd::value_error(values(svd::Family::geo), Values{1, 0.5, 0.25}), 1e-15);
  EXPECT_LT(svd::value_error(values(svd::Family::cluster0), Values{1, 0.25, 0.25}), 1e-15);
  EXPECT_LT(svd::value_error(values(svd::Family::cluster1), Values{1, 1, 0.25}), 1e-15);
}

}  // namespace
}  // namespace reprise::test
