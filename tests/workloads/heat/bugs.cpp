#include <utility>

#include "harness/workloads/heat/runner.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload heat_with_bugs(Workload real) {
  using heat_adapter::Setup;
  const auto setup = std::make_shared<std::optional<Setup>>();
  const auto learn = [setup](Parameters& parameters, std::uint64_t seed) {
    setup->emplace(parameters, seed);
  };
  // The reference on a changed case.
  const auto altered = [setup](const char* name, void (*change)(Setup&)) {
    return Bug{name, [=](const Bindings& bindings) {
                 Setup changed = **setup;
                 change(changed);
                 heat_adapter::make_walk(changed, bindings,
                                         heat_adapter::serial_engine(changed, bindings))
                     ->run();
               }};
  };
  return plant(
      std::move(real),
      {altered("no-bug", [](Setup&) {}),
       altered("other-seed", [](Setup& changed) { ++changed.seed; }),
       altered("slow-clock", [](Setup& changed) { changed.rate *= 1.25; }),
       altered("diffusivity-alone",
               [](Setup& changed) {
                 for (auto& [conductivity, capacity] : changed.conduction.materials)
                   conductivity /= std::exchange(capacity, 1);
                 changed.rate = std::max(changed.rate, changed.conduction.least_rate());
               }),
       altered("wraps",
               [](Setup& changed) { changed.conduction.box.edges[0] = heat::Edge::periodic; })},
      learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::heat_with_bugs(workload);
}
