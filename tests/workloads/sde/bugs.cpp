#include "harness/workloads/sde/paths.hpp"
#include "reference/sde/bundles.hpp"
#include "reference/sde/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::sde_adapter {
namespace {

Bug altered(const char* name, void (*change)(sde::System&)) {
  return {name, [=](const Paths& setup, const Bindings& bindings) {
            sde::System system = setup.system;
            change(system);
            reference::PathSolver(system, setup.ensemble)(inputs_of(bindings),
                                                          outputs_of(bindings));
          }};
}

// Some paths never get past their first steps, and the last moments are true to that.
Bug stopped_paths() {
  return {
      "stopped-paths", [](const Paths& setup, const Bindings& bindings) {
        const sde::Outputs outputs = outputs_of(bindings);
        reference::PathSolver(setup.system, setup.ensemble)(inputs_of(bindings), outputs);
        for (int k = 0; k < setup.system.variables; ++k) {
          const std::span row(outputs.last + k * setup.paths, setup.paths);
          std::copy_n(outputs.early + k * setup.paths + setup.paths / 2, 5, &row[setup.paths / 2]);
          sde::add_to_moments(
              outputs.moments + (setup.ensemble.frames * setup.system.variables + k) * 2, 0, row);
        }
      }};
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(workload,
        {altered("no-bug", [](sde::System&) {}), stopped_paths(),
         altered("no-corrector", [](sde::System& system) { system.method = sde::Method::euler; }),
         altered("no-correlation", [](sde::System& system) { system.correlated.clear(); }),
         altered("other-noise", [](sde::System& system) { ++system.seed; }),
         altered("wrong-period", [](sde::System& system) { system.period = 5; })});
}

}  // namespace reprise::harness::sde_adapter
