#include <gtest/gtest.h>

#include "reference/support/threads.hpp"
#include "tests/workloads/heat/trial.hpp"

namespace reprise::test {
namespace {

using heat::Medium;
using reference::solve_conductivity;
using enum heat::Edge;

TEST(HeatSolver, BoundsTheErrorAfterAnyNumberOfIterations) {
  for (const heat::Edge edge : {periodic, mirror}) {
    for (const std::vector<double>& k : {std::vector{1.0, 3.0}, {0, 1}, {0, 1, 1, 1e6}}) {
      const SolverTrial trial({3, {13, 11, 7}, {edge, edge, mirror}}, k);
      const heat::Solution exact = solve_conductivity(trial.phases, Medium(trial.body, {1e-11}));
      ASSERT_TRUE(exact.has_converged);
      for (const int most : {1, 2, 4, 7}) {
        const heat::Solution early = solve_conductivity(
            trial.phases, Medium(trial.body, {.tolerance = 1e-11, .max_iterations = most}));
        EXPECT_FALSE(early.has_converged);
        for (int a = 0; a < 3; ++a) {
          EXPECT_GT(early.k[a][a], exact.k[a][a]);
          for (int b = 0; b < 3; ++b)
            EXPECT_LE(std::abs(early.k[a][b] - exact.k[a][b]), early.error(a, b));
        }
      }
    }
  }
}

TEST(HeatSolver, TakesFewIterationsAtAnyContrast) {
  for (const double poor : {0.0, 1e-9, 2e-3, 0.5}) {
    SolverTrial trial({3, {41, 40, 37}, {mirror, periodic, periodic}}, {poor, 1});
    heat::fill_sample(trial.phases, trial.body.box, heat::Sample::composite, 0.3, 1);
    const heat::Solution found =
        solve_conductivity(trial.phases, Medium(trial.body, {.axes = {true, true, false}}));
    EXPECT_TRUE(found.has_converged);
    EXPECT_LE(std::ranges::max(found.iterations), 50) << poor;
  }
}

TEST(HeatSolver, GivesTheSameBitsOnAnyNumberOfThreads) {
  const SolverTrial trial({2, {331, 127, 1}}, {0, 1, 50, 1});
  const Medium medium(trial.body);
  const heat::Solution alone = solve_conductivity(trial.phases, medium);
  const Threads three(3);
  EXPECT_EQ(solve_conductivity(trial.phases, medium).k, alone.k);
}

TEST(HeatSolver, RefusesWhatDoesNotFitTheBody) {
  SolverTrial trial({2, {4, 3, 1}}, {1, 2});
  const Medium medium(trial.body);
  HostFields too_few(Medium(trial.body, {.axes = {true, false, false}}));
  EXPECT_THROW(solve_conductivity(trial.phases, too_few.view(), medium), std::invalid_argument);
  EXPECT_THROW(solve_conductivity(std::span(trial.phases).first(5), medium), std::invalid_argument);
  trial.phases[7] = 2;
  EXPECT_THROW(solve_conductivity(trial.phases, medium), std::invalid_argument);
  trial.body.stretch[1] = 2;
  EXPECT_THROW(heat::plan_conductivity(trial.body), std::invalid_argument);
}

}  // namespace
}  // namespace reprise::test
