#include "harness/workloads/lattice_gas/setup.hpp"
#include "reference/lattice_gas/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::lattice_gas_adapter {
namespace {

// The reference on a changed model.
Bug altered(const char* name, void (*change)(lattice_gas::Model&)) {
  return {
      name, [=](const Setup& setup, const Bindings& bindings) {
        lattice_gas::Model model = setup.model;
        change(model);
        reference::LatticeGas gas(model, setup.solid_in(bindings));
        make_gas(setup, bindings, std::bind_front(&reference::LatticeGas::advance, &gas))->run();
      }};
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(workload,
        {altered("no-bug", [](lattice_gas::Model&) {}),
         altered("no-factor-3",
                 [](lattice_gas::Model& model) {
                   for (lattice_gas::Candidate& candidate : model.collisions.candidates)
                     candidate.flux_x = static_cast<std::int8_t>(3 * candidate.flux_x);
                 }),
         altered("field-reversed", [](lattice_gas::Model& model) { model.weights[0] = -1; }),
         altered("loses-a-particle", [](lattice_gas::Model& model) {
           model.collisions.candidates[model.collisions.lists[127].first].red = 63;
         })});
}

}  // namespace reprise::harness::lattice_gas_adapter
