#include "gpu/heat/solver.hpp"
#include "gpu/support/spans.hpp"
#include "tests/support/gpu_test.hpp"
#include "tests/workloads/heat/trial.hpp"

namespace reprise::test {
namespace {

using enum heat::Edge;

using GpuHeatSolver = GpuTest;
using GpuHeatSolverLarge = GpuTest;

void expect_same_solution(const SolverTrial& trial) {
  const heat::Medium medium(trial.body);
  const heat::Solution expected = reference::solve_conductivity(trial.phases, medium);
  HostFields fields(medium);
  const gpu::DeviceBuffer<std::uint8_t> phases(trial.phases);
  const gpu::DeviceBuffer<double> temperature(std::ssize(fields.temperature));
  const gpu::DeviceBuffer<float> flux(std::ssize(fields.flux));
  const heat::Solution found = gpu::HeatSolver(medium).solve(
      gpu::all_of(phases), fields.at(temperature.data(), flux.data()));
  fields.temperature = temperature.download();
  fields.flux = flux.download();

  const heat::Audit implied = heat::audit(trial.phases, fields.view(), medium);
  EXPECT_TRUE(found.has_converged);
  EXPECT_EQ(implied.misplaced, 0);
  EXPECT_LE(implied.flux_error, 0x1p-23);
  for (const int a : medium.axes) {
    EXPECT_LE(found.iterations[a], 2 * expected.iterations[a] + 2);
    for (const int b : medium.axes) {
      const double rounding = 1e-11 * std::sqrt(found.k[a][a] * found.k[b][b]);
      EXPECT_NEAR(found.k[a][b], expected.k[a][b],
                  found.error(a, b) + expected.error(a, b) + rounding);
      if (rounding > 0) {
        EXPECT_NEAR(found.k[a][b], implied.k[a][b], rounding);
      }
    }
  }
}

TEST_F(GpuHeatSolver, AgreesOnThinAndOddBoxes) {
  expect_same_solution({{3, {1, 1, 1}}, {2}});
  expect_same_solution({{3, {2, 1, 3}, {periodic, mirror, mirror}}, {1, 467}});
  expect_same_solution({{2, {9, 7, 1}}, {0, 0, 1}});
  SolverTrial stretched({3, {7, 5, 3}, {mirror, periodic, periodic}}, {0, 1, 20});
  stretched.body.voxel = 1e-6;
  stretched.body.stretch = {1, 0.5, 3};
  expect_same_solution(stretched);
}

TEST_F(GpuHeatSolverLarge, AgreesWhereLevelsAreDoubled) {
  expect_same_solution({{3, {37, 31, 23}}, {1, 3}});
  expect_same_solution({{2, {131, 97, 1}, {mirror, mirror}}, {0, 1, 1, 1e6}});
}

TEST_F(GpuHeatSolverLarge, RepeatsItsBitsInMemoryThatItHadToAdd) {
  const SolverTrial trial({3, {73, 71, 67}}, {1, 1, 1e4});
  const heat::Medium medium(trial.body, {.axes = {false, true, false}});
  const gpu::DeviceBuffer<std::uint8_t> phases(trial.phases);
  const gpu::DeviceBuffer<double> temperature(medium.box.voxels());
  const heat::Fields fields{{temperature.data(), {1, temperature.size()}}};
  gpu::HeatSolver solver(medium);
  const heat::Solution first = solver.solve(gpu::all_of(phases), fields);
  EXPECT_TRUE(first.has_converged);
  EXPECT_EQ(solver.solve(gpu::all_of(phases), fields).k, first.k);
  EXPECT_EQ(gpu::solve_conductivity(gpu::all_of(phases), medium).k, first.k);
}

}  // namespace
}  // namespace reprise::test
