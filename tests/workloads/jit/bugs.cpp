#include "harness/workloads/jit/setup.hpp"
#include "reference/jit/map.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::jit_adapter {
namespace {

Bug altered(const char* name, void (*change)(jit::Program&, jit::Data&)) {
  return {name, [=](const Setup& setup, const Bindings& bindings) {
            jit::Program program = setup.program();
            jit::Data data = setup.data(bindings.inputs);
            change(program, data);
            reference::map(program, data, result.in(bindings).data);
          }};
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  plant(workload,
        {altered("no-bug", [](jit::Program&, jit::Data&) {}),
         altered("drops-the-tail", [](jit::Program&, jit::Data& data) { data.sides[2] &= ~3; }),
         altered("wraps", [](jit::Program& program,
                             jit::Data&) { program.boundary = jit::Boundary::periodic; }),
         altered("short-literals", [](jit::Program& program, jit::Data&) {
           for (jit::Instruction& step : program.code)
             step.number = static_cast<float>(step.number);
         })});
}

}  // namespace reprise::harness::jit_adapter
