#include "harness/cli/cli.hpp"
#include "tests/planted/plant.hpp"

int main(int argc, char** argv) {
  using namespace reprise::harness;
  Workloads workloads = workloads_with_bugs();
  workloads.push_back(squares_workload());
  workloads.push_back(walk_workload());
  return run_cli(argc, argv, workloads);
}
