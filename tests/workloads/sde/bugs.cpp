#include "harness/workloads/sde/paths.hpp"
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

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(workload,
        {altered("no-bug", [](sde::System&) {}),
         altered("no-corrector", [](sde::System& system) { system.method = sde::Method::euler; }),
         altered("other-noise", [](sde::System& system) { ++system.seed; }),
         altered("wrong-period", [](sde::System& system) { system.period = 5; })});
}

}  // namespace reprise::harness::sde_adapter
