#include "harness/workloads/gpe/evolver.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload gpe_with_bugs(Workload real) {
  using gpe_adapter::Setup;
  const auto setup = std::make_shared<std::optional<Setup>>();
  const auto learn = [setup](Parameters& parameters, std::uint64_t) { setup->emplace(parameters); };
  const auto altered = [setup](const char* name, void (*change)(Setup&)) {
    return Bug{
        name, [=](const Bindings& bindings) {
          Setup changed = **setup;
          change(changed);
          gpe_adapter::make_evolver(changed, bindings, serial_engine(changed, bindings))->run();
        }};
  };
  return plant(
      std::move(real),
      {altered("no-bug", [](Setup&) {}),
       altered("option-ignored", [](Setup& s) { s.model.time_step /= 2; }),
       altered("no-cutoff", [](Setup& s) { s.model.cutoff = 1e9; }),
       altered("dx-for-dy", [](Setup& s) { s.model.axes[1].spacing = s.model.axes[0].spacing; }),
       altered("single-precision-g",
               [](Setup& s) {
                 s.schedule.last.contact = static_cast<float>(s.schedule.last.contact);
               })},
      learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::gpe_with_bugs(workload);
}
