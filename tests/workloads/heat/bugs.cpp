#include <utility>

#include "harness/workloads/heat/setup.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using heat::Experiment;

// The reference on a changed case.
Bug altered(const char* name, void (*change)(Experiment&)) {
  return {name, [=](const Setup& setup, const Bindings& bindings) {
            Setup changed = setup;
            change(changed.experiment);
            make_serial_walk(changed, bindings)->run();
          }};
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(workload, {altered("no-bug", [](Experiment&) {}),
                   altered("other-seed", [](Experiment& changed) { ++changed.seed; }),
                   altered("slow-clock", [](Experiment& changed) { changed.rate *= 1.25; }),
                   altered("diffusivity-alone",
                           [](Experiment& changed) {
                             for (auto& [conductivity, capacity] : changed.conduction.materials)
                               conductivity /= std::exchange(capacity, 1);
                             changed.rate = std::max(changed.rate, changed.conduction.least_rate());
                           }),
                   altered("wraps", [](Experiment& changed) {
                     changed.conduction.box.edges[0] = heat::Edge::periodic;
                   })});
}

}  // namespace reprise::harness::heat_adapter
