#include "harness/workloads/jit/setup.hpp"
#include "reference/jit/map.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload jit_with_bugs(Workload real) {
  const auto setup = std::make_shared<std::optional<jit_adapter::Setup>>();
  const auto altered = [setup](const char* name, void (*change)(jit::Program&, jit::Data&)) {
    return Bug{name, [=](const Bindings& bindings) {
                 jit::Program program = (*setup)->program();
                 jit::Data data = (*setup)->data(bindings.inputs);
                 change(program, data);
                 reference::map(program, data, bindings.outputs.at("result").data);
               }};
  };
  return plant(
      std::move(real),
      {altered("no-bug", [](jit::Program&, jit::Data&) {}),
       altered("drops-the-tail", [](jit::Program&, jit::Data& data) { data.sides[2] &= ~3; }),
       altered("wraps", [](jit::Program& program,
                           jit::Data&) { program.boundary = jit::Boundary::periodic; }),
       altered("short-literals",
               [](jit::Program& program, jit::Data&) {
                 for (jit::Instruction& step : program.code)
                   step.number = static_cast<float>(step.number);
               })},
      [setup](Parameters& parameters, std::uint64_t seed) { setup->emplace(parameters, seed); });
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::jit_with_bugs(workload);
}
