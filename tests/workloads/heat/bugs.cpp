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

// The solver with changed options or materials, and then a changed answer.
Bug misled(const char* name, void (*before)(heat::Medium&),
           void (*after)(heat::Solution&, const heat::Fields&) = nullptr) {
  return {name, [=](const Solve& solve, const Bindings& bindings) {
            return solve.runner(
                bindings, [=, &solve](auto voxels, const heat::Fields& fields, const Progress&) {
                  heat::Medium changed = solve.medium;
                  if (before != nullptr) before(changed);
                  heat::Solution found = reference::solve_conductivity(voxels, fields, changed);
                  if (after != nullptr) after(found, fields);
                  return found;
                });
          }};
}

void stop_early(heat::Medium& medium) {
  medium.options.max_iterations = 2;
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(
      workload,
      {altered("no-bug", [](Experiment&) {}),
       altered("other-seed", [](Experiment& changed) { ++changed.seed; }),
       altered("slow-clock", [](Experiment& changed) { changed.rate *= 1.25; }),
       altered("diffusivity-alone",
               [](Experiment& changed) {
                 for (auto& [conductivity, capacity] : changed.conduction.materials)
                   conductivity /= std::exchange(capacity, 1);
                 changed.rate = std::max(changed.rate, changed.conduction.least_rate());
               }),
       altered("wraps",
               [](Experiment& changed) { changed.conduction.box.edges[0] = heat::Edge::periodic; }),
       misled("sound", [](heat::Medium& medium) { medium.options.tolerance /= 100; }),
       misled("gives-up", stop_early),
       misled("boasts", stop_early,
              [](heat::Solution& found, const heat::Fields&) { found.bound = {}; }),
       misled("plain-mean",
              [](heat::Medium& medium) {
                medium.bonds[1] = medium.bonds[2] = (medium.bonds[0] + medium.bonds[3]) / 2;
              }),
       misled("wrong-flux", nullptr,
              [](heat::Solution&, const heat::Fields& fields) { fields.flux[1][5] *= -1; })});
}

}  // namespace reprise::harness::heat_adapter
