#include "harness/workloads/lattice_gas/setup.hpp"
#include "reference/lattice_gas/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload lattice_gas_with_bugs(Workload real) {
  using lattice_gas_adapter::Setup;
  const auto setup = std::make_shared<std::optional<Setup>>();
  const auto learn = [setup](Parameters& parameters, std::uint64_t seed) {
    setup->emplace(parameters, seed);
  };
  // The reference on a changed model, for a case with one frame and no solid.
  const auto altered = [setup](const char* name, void (*change)(lattice_gas::Model&)) {
    return Bug{name, [=](const Bindings& bindings) {
                 lattice_gas::Model model((*setup)->options);
                 change(model);
                 const auto state = bindings.outputs.at("frames").values<std::uint8_t>();
                 const auto pushes = bindings.outputs.at("pushes").values<std::int64_t>();
                 std::ranges::copy(bindings.inputs.at("start").values<std::uint8_t>(),
                                   state.begin());
                 std::ranges::fill(pushes, 0);
                 reference::LatticeGas gas(model, nullptr);
                 for (std::int64_t step = 0; step < (*setup)->steps; ++step)
                   pushes[1] += gas.step(state.data(), step);
               }};
  };
  return plant(std::move(real),
               {altered("no-bug", [](lattice_gas::Model&) {}),
                altered("no-factor-3",
                        [](lattice_gas::Model& model) {
                          for (lattice_gas::Candidate& candidate : model.collisions.candidates)
                            candidate.flux_x = static_cast<std::int8_t>(3 * candidate.flux_x);
                        }),
                altered("field-reversed", [](lattice_gas::Model& model) { model.weights[0] = -1; }),
                altered("loses-a-particle",
                        [](lattice_gas::Model& model) {
                          model.collisions.candidates[model.collisions.lists[127].first].red = 63;
                        })},
               learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::lattice_gas_with_bugs(workload);
}
