// Times the tuned code of each case of a suite, in one process as a user's benchmark program does,
// and writes the times as Google Benchmark would. Its arguments are the suite and that file.
#include <nlohmann/json.hpp>

#include <fstream>

#include "harness/core/device/device.hpp"
#include "harness/core/support/host.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/run/coverage.hpp"
#include "harness/runner/run/trial.hpp"
#include "reference/support/threads.hpp"
#include "tests/gate/slowing.hpp"

namespace {

using namespace reprise::harness;

// Many short runs decide sooner than a few long ones.
constexpr SamplingLimits brief{.min_samples = 5, .min_seconds = 0.002, .wall_seconds = 0.03};

double tuned_seconds(const PreparedCase& prepared) {
  const Problem& problem = prepared.problem();
  const Trial trial(prepared.implementations().back(), problem, problem.make_inputs());
  const auto rig =
      make_device_rig(trial.plan, trial.inputs, cover_all(problem.division).units, brief);
  rig->queue_call();  // Loading a kernel would wait behind the spin gate.
  rig->wait();
  return rig->time(/*wants_energy=*/false).seconds.median;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const reprise::Threads all(usable_cores());
  const Workloads workloads({}, slow_down);
  select_device(0);
  nlohmann::json rows;
  for (Case& task : read_suite(argv[1], workloads)) {
    task.impls = {"tuned"};
    task.seed = 1;
    const double seconds = tuned_seconds(PreparedCase(workloads, task));
    rows.push_back(
        {{"name", task.workload + "/" + task.name}, {"real_time", seconds}, {"time_unit", "s"}});
  }
  return std::ofstream(argv[2]) << nlohmann::json{{"benchmarks", rows}} << std::flush ? 0 : 1;
}
