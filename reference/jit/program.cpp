#include "reference/jit/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace reprise::jit {

const std::vector<Operation>& operations() {
  using enum Signature;
  // clang-format off
  static const std::vector<Operation> all{
      {"constant", 0, special}, {"scalar", 0, special}, {"load", 0, special},
      {"coordinate", 0, special}, {"convert", 1, special}, {"select", 3, special},
      {"negate", 1, numeric}, {"abs", 1, numeric}, {"add", 2, numeric}, {"subtract", 2, numeric},
      {"multiply", 2, numeric}, {"mod", 2, numeric}, {"min", 2, numeric}, {"max", 2, numeric},
      {"less", 2, comparison}, {"less_equal", 2, comparison}, {"equal", 2, comparison},
      {"not", 1, logical}, {"and", 2, logical}, {"or", 2, logical},
      {"divide", 2, real}, {"pow", 2, real}, {"atan2", 2, real}, {"hypot", 2, real},
#define REPRISE_ROW(name) {#name, 1, real},
      REPRISE_FOR_EACH_FUNCTION(REPRISE_ROW)
#undef REPRISE_ROW
  };
  // clang-format on
  return all;
}

bool Program::uses_scalar(int scalar) const {
  return std::ranges::any_of(code, [&](const Instruction& step) {
    return step.op == Op::scalar && step.source == scalar;
  });
}

int Program::bytes_of(Element element) const {
  if (element == Element::real) return precision == Precision::f32 ? 4 : 8;
  return element == Element::boolean ? 1 : element == Element::i32 ? 4 : 8;
}

Sides Program::sides_of(const std::vector<std::int64_t>& shape) const {
  const bool is_positional = std::ranges::any_of(code, [](const Instruction& step) {
    return step.op == Op::coordinate || step.offset != Sides{};
  });
  Sides sides{1, 1, 1};
  if (is_positional) {
    std::ranges::copy_backward(shape, sides.end());
  } else {
    sides[2] = std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }
  return sides;
}

void Program::prune() {
  std::vector<bool> needed(code.size());
  for (const Id id : results) needed[id] = true;
  for (auto id = std::ssize(code) - 1; id >= 0; --id) {
    for (const Id operand : code[id].operands) needed[operand] = needed[operand] || needed[id];
  }
  std::vector<Id> renamed(code.size());
  std::vector<Instruction> kept;
  for (std::size_t id = 0; id < code.size(); ++id) {
    if (!needed[id]) continue;
    renamed[id] = static_cast<Id>(kept.size());
    for (Id& operand : kept.emplace_back(code[id]).operands) operand = renamed[operand];
  }
  for (Id& id : results) id = renamed[id];
  code = std::move(kept);
}

std::string Program::text() const {
  const std::array types{"bool", "i64", precision == Precision::f32 ? "f32" : "f64"};
  constexpr std::array endings{"store", "sum", "mean", "min", "max"};
  std::string lines;
  for (Id id = 0; const Instruction& step : code) {
    std::string details = fmt::format("v{}", fmt::join(step.operands, ", v"));
    if (step.operands.empty()) details = fmt::to_string(step.source);
    if (step.op == Op::constant) details = fmt::to_string(step.number);
    if (step.part > 0) details += ", imaginary";
    if (step.offset != Sides{}) details += fmt::format(", at {}", step.offset);
    lines += fmt::format("v{}: {} = {} {}\n", id++, types[static_cast<int>(step.type)],
                         operation_of(step.op).name, details);
  }
  return fmt::format("{}{} v{}\n", lines, endings[static_cast<int>(reduction)],
                     fmt::join(results, ", v"));
}

}  // namespace reprise::jit
