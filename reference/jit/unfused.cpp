#include "reference/jit/unfused.hpp"

#include <algorithm>

namespace reprise::jit {
namespace {

Element element_for(Type type) {
  return type == Type::real      ? Element::real
         : type == Type::integer ? Element::i64
                                 : Element::boolean;
}

// The last instruction that needs each value, which for a result is past the end.
std::vector<Id> last_uses(const Program& program) {
  std::vector<Id> last(program.code.size());
  for (Id id = 0; id < std::ssize(last); ++id) {
    for (const Id operand : program.code[id].operands) last[operand] = id;
  }
  for (const Id id : program.results) last[id] = static_cast<Id>(last.size());
  return last;
}

}  // namespace

Unfused unfuse(const Program& program) {
  const std::vector<Id> last_use = last_uses(program);
  const bool stores_directly = program.reduction == Reduction::none && program.results.size() == 1;
  Unfused unfused;
  Program rest = program;      // Each finished instruction turns into a load.
  std::vector<Id> busy_until;  // By temporary.
  std::vector<bool> varies;
  for (Id id = 0; id < std::ssize(program.code); ++id) {
    const Instruction& step = program.code[id];
    const bool has_array =
        std::ranges::any_of(step.operands, [&](Id used) { return varies[used]; });
    varies.push_back(has_array || step.op == Op::load || step.op == Op::coordinate);
    if (!has_array || (stores_directly && id == program.results[0])) continue;

    const Element element = element_for(step.type);
    int target = 0;
    while (target < std::ssize(busy_until) &&
           (busy_until[target] >= id || unfused.temporaries[target] != element))
      ++target;
    if (target == std::ssize(busy_until)) {
      busy_until.emplace_back();
      unfused.temporaries.push_back(element);
      rest.arrays.push_back({element});
    }
    busy_until[target] = last_use[id];

    Program& pass = unfused.passes.emplace_back(Unfused::Pass{rest, target}).program;
    pass.reduction = Reduction::none;
    pass.result = element;
    pass.results = {id};
    pass.prune();
    rest.code[id] = {.op = Op::load,
                     .type = step.type,
                     .source = static_cast<int>(program.arrays.size()) + target};
  }
  rest.prune();
  unfused.passes.push_back({rest});
  return unfused;
}

}  // namespace reprise::jit
