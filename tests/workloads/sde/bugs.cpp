#include "harness/workloads/sde/paths.hpp"
#include "reference/sde/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, which clang-tidy 19 misses.
Workload sde_with_bugs(Workload real) {
  using sde_adapter::Paths;
  const auto usual = std::make_shared<std::pair<sde::System, sde::Ensemble>>();
  const auto altered = [usual](const char* name, void (*change)(sde::System&)) {
    return Bug{name, [=](const Bindings& bindings) {
                 auto [system, ensemble] = *usual;
                 change(system);
                 reference::integrate_paths(system, ensemble,
                                            sde_adapter::inputs_of(bindings.inputs),
                                            sde_adapter::paths_of(Units(ensemble.count())),
                                            sde_adapter::outputs_of(bindings.outputs));
               }};
  };
  return plant(
      std::move(real),
      {altered("no-bug", [](sde::System&) {}),
       altered("no-corrector", [](sde::System& system) { system.method = sde::Method::euler; }),
       altered("other-noise", [](sde::System& system) { ++system.seed; }),
       altered("wrong-period", [](sde::System& system) { system.period = 5; })},
      [usual](Parameters& parameters, std::uint64_t seed) {
        if (parameters.text("model") == "kuramoto") return;
        const Paths paths(parameters, seed);
        *usual = {paths.system, paths.ensemble};
      });
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::sde_with_bugs(workload);
}
