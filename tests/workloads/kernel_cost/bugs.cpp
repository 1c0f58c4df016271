#include "harness/workloads/kernel_cost/setup.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::kernel_cost_adapter {

extern "C" void reprise_plant(Workload& workload) {
  using namespace kernel_cost;
  const auto bug = [](const char* name, void (*spoil)(Statement&)) {
    return Bug(name, [spoil](const Setup& setup, const Bindings& bindings) {
      Setup spoiled = setup;
      for_each_statement(spoiled.kernel.body, spoil);
      run_simulator(spoiled, bindings, [](double) {});
    });
  };
  plant(workload,
        {bug("no-bug", [](Statement&) {}),
         bug("misaligned", [](Statement& s) { s.number += s.op == Op::access ? 4 : 0; }),
         bug("no-divergence", [](Statement& s) { s.op = is_branch(s.op) ? Op::select : s.op; }),
         bug("free-writes",
             [](Statement& s) {
               if (s.op == Op::access && s.name == "write") s = {.op = Op::block, .number = -1};
             }),
         bug("other-kernel", [](Statement& s) {
           s.op = s.op == Op::add && s.type == Type::i32 ? Op::bit_or : s.op;
         })});
}

}  // namespace reprise::harness::kernel_cost_adapter
