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
