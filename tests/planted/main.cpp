#include "harness/cli/cli.hpp"
#include "harness/core/support/installation.hpp"
#include "tests/planted/plant.hpp"

int main(int argc, char** argv) {
  using namespace reprise::harness;
  return run_cli(argc, argv, {part_path("tests/planted/toys")}, [](Workload& workload) {
    const Path bugs = part_path("tests/workloads/" + workload.name + "-bugs.so");
    if (std::filesystem::exists(bugs))
      Module(bugs).find<decltype(reprise_plant)>("reprise_plant")(workload);
  });
}
