#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::spin_adapter {
namespace {

Bug altered(const char* name, void (*change)(spin::Model&)) {
  return {name, [=](const Setup& setup, const Bindings& bindings) {
            spin::Model model = setup.model;
            change(model);
            (model.has_noise() ? reference::evolve_ensembles : reference::evolve_spins)(
                model, inputs_of(bindings), members_of(bindings.units), outputs_of(bindings),
                nullptr);
          }};
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(workload,
        {altered("no-bug", [](spin::Model&) {}),
         altered("second-order", [](spin::Model& model) { model.method = spin::Method::heun; }),
         altered("single-step",
                 [](spin::Model& model) { model.step = static_cast<float>(model.step); }),
         altered("another-seed", [](spin::Model& model) { ++model.ensemble.seed; }),
         altered("white-for-ou",
                 [](spin::Model& model) {
                   std::ranges::fill(model.ensemble.noises, spin::NoiseKind::white);
                 }),
         altered("one-output-short", [](spin::Model& model) { --model.intervals; })});
}

}  // namespace reprise::harness::spin_adapter
