#include "harness/workloads/kernel_cost/setup.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload kernel_cost_with_bugs(Workload real) {
  using namespace kernel_cost;
  const auto setup = std::make_shared<std::optional<kernel_cost_adapter::Setup>>();
  const auto bug = [setup](const char* name, void (*spoil)(Statement&)) {
    return Bug{name, [=](const Bindings& bindings) {
                 kernel_cost_adapter::Setup spoiled = **setup;
                 for_each_statement(spoiled.kernel.body, spoil);
                 std::vector<std::int64_t> spans(spoiled.launch.grid.count());
                 Bindings own = bindings;
                 own.outputs.emplace("span",
                                     ArrayView{{DType::i64, {std::ssize(spans)}}, spans.data()});
                 run_simulator(spoiled, own, [](double) {});
               }};
  };
  return plant(
      std::move(real),
      {bug("no-bug", [](Statement&) {}),
       bug("misaligned", [](Statement& s) { s.number += s.op == Op::access ? 4 : 0; }),
       bug("no-divergence", [](Statement& s) { s.op = is_branch(s.op) ? Op::select : s.op; }),
       bug("free-writes",
           [](Statement& s) {
             if (s.op == Op::access && s.name == "write") s = {.op = Op::block, .number = -1};
           }),
       bug("other-kernel",
           [](Statement& s) {
             s.op = s.op == Op::add && s.type == Type::i32 ? Op::bit_or : s.op;
           })},
      [setup](Parameters& parameters, std::uint64_t seed) { setup->emplace(parameters, seed); });
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::kernel_cost_with_bugs(workload);
}
