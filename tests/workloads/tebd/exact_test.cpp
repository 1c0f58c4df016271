#include "reference/tebd/exact.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "reference/support/threads.hpp"
#include "reference/tebd/invariants.hpp"
#include "reference/tebd/serial.hpp"

namespace reprise::tebd {
namespace {

std::vector<double> neel(int sites) {
  std::vector<double> amplitudes(2 * sites);
  for (int site = 0; site < sites; ++site) amplitudes[2 * site + site % 2] = 1;
  return amplitudes;
}

TEST(TebdReference, ThreadsChangeNoBit) {
  for (const Evolution& evolution : {Evolution{.lx = 40, .schedule = {{{0.1, 3}}, 2}},
                                     {.lx = 4, .ly = 4, .chi = 3, .schedule = {{{0.1, 2}}, 2}}}) {
    const auto energies = [&](int count) {
      const Threads threads(count);
      const History history = reference::evolve_tebd(evolution);
      EXPECT_TRUE(threads.found_parts());
      return history.column(&Reading::energy);
    };
    EXPECT_EQ(energies(3), energies(1));
  }
}

TEST(TebdInvariants, IgnoreTheGaugeAndSeeAWrongEntry) {
  const Evolution evolution{.lx = 6, .chi = 4, .schedule = {{{0.1, 5}}, 5}};
  Storage<double> storage(evolution);
  const tebd::Run<double> run = storage.run();
  prepare<double>(storage.terms, storage.gates, run.state, evolution);
  reference::evolve_tebd(run, evolution, {0, 5});
  const std::vector<double> right = populations_of(run.state, evolution);
  EXPECT_NEAR(right[4] + right[5], 1, 0.05);

  double* tensor = run.state.chain(evolution).tensor(0, 2);
  for (int row = 0; row < 8; ++row) tensor[4 * row] *= -1;
  EXPECT_EQ(populations_of(run.state, evolution), right);
  tensor[0] *= 1.01;
  EXPECT_GT(populations_of(run.state, evolution)[4], right[4] + 1e-3);

  EXPECT_EQ(count_malformed(run.state, evolution), 0);
  storage.tensors[8] = 1e-30;
  EXPECT_EQ(count_malformed(run.state, evolution), 1);
  storage.dims[2] = storage.dims[3] = 5;
  EXPECT_EQ(count_malformed(run.state, evolution), 2);
}

TEST(TebdOracles, BetheAnsatzGivesTheKnownEnergies) {
  EXPECT_NEAR(heisenberg_ground_energy(2), -0.75, 1e-12);
  EXPECT_NEAR(heisenberg_ground_energy(8), -3.3749325986878915, 1e-12);
  EXPECT_NEAR(heisenberg_ground_energy(100), -44.12773989329624, 1e-11);
}

TEST(TebdOracles, FreeFermionsGiveTheIsingEnergies) {
  EXPECT_NEAR(ising_ground_energy(32, 1), 1 - 1 / std::sin(std::numbers::pi / 130), 1e-12);
  EXPECT_NEAR(ising_ground_energy(64, 1.5), -106.81927050118358, 1e-11);
}

TEST(TebdOracles, StateVectorGivesTheKnownTrotterQuench) {
  const Reading end = evolve_state_vector(xxz_terms(1), neel(12), 12, {{{0.05, 40}}}, true);
  EXPECT_NEAR(end.staggered_sz, -0.09067889972222927, 1e-12);
  EXPECT_NEAR(end.entropy, 1.0549337917215584, 1e-12);
}

TEST(TebdOracles, FreeFermionsAgreeWithTheStateVectorAndConvergeAtSecondOrder) {
  const std::vector<Stage> stages{{0.2, 3}, {0.1, 4}};
  const Reading fermions = evolve_free_fermions(9, stages);
  const Reading vector = evolve_state_vector(xxz_terms(0), neel(9), 9, stages, true);
  EXPECT_NEAR(fermions.staggered_sz, vector.staggered_sz, 1e-13);
  EXPECT_NEAR(fermions.entropy, vector.entropy, 1e-12);

  const auto error = [](std::int64_t steps) {
    return evolve_free_fermions(100, {{{1.0 / static_cast<double>(steps), steps}}}).staggered_sz -
           0.11514557764905987;
  };
  EXPECT_NEAR(error(20) / error(40), 4, 0.01);
}

TEST(TebdLibrary, OneCallGivesTheKnownTrotterQuench) {
  const History history = reference::evolve_tebd(
      {.lx = 12, .chi = 64, .real_time = true, .schedule = {{{0.05, 40}}, 10}});
  EXPECT_EQ(history.rows(), 5);
  EXPECT_NEAR(history.last(0).staggered_sz, -0.09067889972222927, 1e-9);
  EXPECT_NEAR(history.last(0).entropy, 1.0549337917215584, 1e-9);
  EXPECT_NEAR(history.total_sz(4, 0), 0, 1e-9);
}

TEST(TebdLibrary, EachMethodGivesThatQuench) {
  for (const Method method : {Method::gram, Method::blocks}) {
    const History history = reference::evolve_tebd(
        {.lx = 12, .chi = 64, .real_time = true, .schedule = {{{0.05, 40}}, 40}, .method = method});
    EXPECT_NEAR(history.last(0).staggered_sz, -0.09067889972222927, 1e-9);
    EXPECT_NEAR(history.last(0).entropy, 1.0549337917215584, 1e-9);
  }
  EXPECT_THROW(reference::evolve_tebd({.model = Model::ising, .method = Method::blocks}),
               std::invalid_argument);
}

TEST(TebdLibrary, ChiMayBe2048) {
  EXPECT_NO_THROW(Evolution{.chi = 2048}.validate());
  EXPECT_THROW(Evolution{.chi = 2049}.validate(), std::invalid_argument);
}

TEST(TebdLibrary, OneCallCoolsASquareFromItsNeelState) {
  const History history = reference::evolve_tebd({.lx = 2, .ly = 2, .chi = 2});
  EXPECT_NEAR(history.at(0, 0).energy, -1, 1e-12);
  EXPECT_LT(history.last(0).energy, -1.2);
  EXPECT_GT(history.last(0).energy, -2);
}

TEST(TebdLibrary, RefusesWhatItCannotEvolve) {
  EXPECT_THROW(reference::evolve_tebd({.lx = 1}), std::invalid_argument);
  EXPECT_THROW(reference::evolve_tebd({.model = Model::custom}), std::invalid_argument);
  EXPECT_THROW(reference::evolve_tebd({.lx = 2, .ly = 2, .chi = 2, .real_time = true}),
               std::invalid_argument);
  EXPECT_THROW(reference::evolve_tebd(tebd::Run<double>{}, {}, {0, 1}), std::invalid_argument);
}

TEST(TebdSchedule, GivesEveryBondTheWholeTimeWhereverItIsMeasured) {
  for (const std::int64_t every : {1, 2, 3, 7, 100}) {
    const Schedule schedule({{0.5, 4}, {0.25, 3}}, every);
    std::array<double, 2> times{};
    for (std::int64_t step = 0; step < schedule.steps(); ++step) {
      for (const Layer& layer : schedule.chain_layers(step)) {
        times[layer.bonds] += schedule.stages()[layer.stage].dt / (layer.half ? 2 : 1);
      }
      if (!schedule.measured_after(step + 1)) continue;
      EXPECT_EQ(times[0], schedule.time_of_row(schedule.row_after(step + 1)));
      EXPECT_EQ(times[1], times[0]);
    }
    EXPECT_EQ(times[0], 2.75);
  }
}

}  // namespace
}  // namespace reprise::tebd
