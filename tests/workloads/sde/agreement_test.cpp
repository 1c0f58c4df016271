#include "reference/sde/agreement.hpp"

#include "harness/workloads/sde/paths.hpp"
#include "reference/sde/serial.hpp"
#include "reference/sde/simd.hpp"
#include "tests/workloads/sde/models.hpp"

namespace reprise::test {
namespace {

using harness::Arrays;
using harness::Problem;
using harness::sde_adapter::Params;
using harness::sde_adapter::Paths;

constexpr double noticed = 0x1p-11;

// The same paths from both solvers.
struct BothRuns {
  explicit BothRuns(const Settings& settings)
      : problem(Problem::of<Paths>(harness::request_for<Params>(settings, 7))) {
    reference::simd::follow_paths(ours.system, ours.ensemble, ours.inputs, ours.outputs,
                                  ours.paths);
    reference::PathSolver(ours.system, ours.ensemble)(theirs.inputs, theirs.outputs);
  }

  sde::Sample all_of(const Arrays& outputs) const {
    const auto& setup = problem.setup<Paths>();
    return setup.sample(inputs, outputs, harness::Units(setup.ensemble.count()));
  }

  Problem problem;
  Arrays inputs = problem.make_inputs();
  Arrays got = allocate(problem.common.outputs);
  Arrays expected = allocate(problem.common.outputs);
  sde::Sample ours = all_of(got);
  sde::Sample theirs = all_of(expected);
};

TEST(SdeAgreement, OneCalmPathThatIsOffIsFound) {
  const BothRuns runs({{"paths", "300"}, {"steps", "500"}, {"noise", "0.05"}});
  EXPECT_EQ(find_strays(runs.ours, runs.theirs, noticed).share, 0);
  for (double* values :
       {runs.ours.outputs.settled, runs.ours.outputs.probed, runs.ours.outputs.last + 300}) {
    const double right = std::exchange(values[123], values[123] + 0.2);
    EXPECT_EQ(find_strays(runs.ours, runs.theirs, noticed).path, 123);
    values[123] = right;
  }
}

TEST(SdeAgreement, AClockThatIsOffIsFound) {
  const BothRuns runs({{"model", "ou"}, {"stop_when", "x > 1"}, {"paths", "300"}});
  EXPECT_EQ(find_strays(runs.ours, runs.theirs, noticed).share, 0);
  for (double& clock : std::span(runs.ours.outputs.last + 300, 300)) clock += 0.1;
  EXPECT_GT(find_strays(runs.ours, runs.theirs, noticed).share, 0.8);
}

TEST(SdeAgreement, AFrameThatIsOffIsFound) {
  const BothRuns runs({{"paths", "300"}, {"steps", "500"}, {"noise", "0.05"}});
  EXPECT_LT(frames_error(runs.ours, runs.theirs, false, 0).share, 1);
  runs.ours.outputs.moments[4 * 5 + 2] += 0.01;
  const sde::WorstFrame worst = frames_error(runs.ours, runs.theirs, false, 0);
  EXPECT_GT(worst.share, 1);
  EXPECT_EQ(worst.frame, 5);
}

TEST(SdeAgreement, ChaosPartsPathsButExcusesNoBlank) {
  // The driven pendulum of Baker and Gollub.
  const BothRuns runs({{"gamma", "0.5"},
                       {"amplitude", "1.2"},
                       {"omega", "0.6667"},
                       {"force", "0"},
                       {"noise", "1e-5"},
                       {"paths", "300"},
                       {"steps", "3000"}});
  ASSERT_GT(distance(runs.got.at("final"), runs.expected.at("final")), 1);
  EXPECT_EQ(find_strays(runs.ours, runs.theirs, noticed).share, 0);
  EXPECT_LT(frames_error(runs.ours, runs.theirs, false, 0).share, 1);
  EXPECT_EQ(count_blanks(runs.ours, runs.theirs, noticed), 0);
  runs.ours.outputs.last[5] = runs.ours.outputs.last[305] = 0;
  EXPECT_EQ(count_blanks(runs.ours, runs.theirs, noticed), 1);
}

}  // namespace
}  // namespace reprise::test
