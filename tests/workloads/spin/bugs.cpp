#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, which clang-tidy 19 misses.
Workload spin_with_bugs(Workload real) {
  const auto usual = std::make_shared<spin::Model>();
  const auto altered = [usual](const char* name, void (*change)(spin::Model&)) {
    return Bug{name, [=](const Bindings& bindings) {
                 spin::Model model = *usual;
                 change(model);
                 reference::evolve_spin(model, spin_adapter::inputs_of(bindings.inputs), 0,
                                        spin_adapter::outputs_of(bindings.outputs));
               }};
  };
  return plant(
      std::move(real),
      {altered("no-bug", [](spin::Model&) {}),
       altered("second-order", [](spin::Model& model) { model.method = spin::Method::heun; }),
       altered("single-step",
               [](spin::Model& model) { model.step = static_cast<float>(model.step); }),
       altered("one-output-short", [](spin::Model& model) { --model.intervals; })},
      [usual](Parameters& parameters, std::uint64_t) {
        *usual = spin_adapter::Setup(parameters).model;
      });
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::spin_with_bugs(workload);
}
