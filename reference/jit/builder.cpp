#include "reference/jit/builder.hpp"

#include <algorithm>

#include "reference/jit/arithmetic.hpp"

namespace reprise::jit {

Id Builder::constant(double number, Type type) {
  // Adding zero drops the sign of -0, which the map could not tell from 0.
  return add({.type = std::abs(number) < 0x1p53 ? type : Type::real, .number = number + 0.0});
}

Id Builder::add(const Instruction& instruction) {
  const auto [found, is_new] = known_.emplace(instruction, static_cast<Id>(code_.size()));
  if (is_new) code_.push_back(instruction);
  return found->second;
}

std::optional<double> Builder::constant_of(Id value) const {
  return code_[value].op == Op::constant ? std::optional(code_[value].number) : std::nullopt;
}

Id Builder::convert(Id value, Type type) {
  if (type_of(value) == type) return value;
  if (type == Type::boolean)
    return apply(Op::logical_not, {apply(Op::equal, {value, constant(0)})});
  if (const auto number = constant_of(value)) return constant(*number, type);
  return add({Op::convert, type, {value}});
}

Id Builder::select(Id condition, Id chosen, Id other) {
  const Type type = std::max(type_of(chosen), type_of(other));
  const std::vector operands{convert(condition, Type::boolean), convert(chosen, type),
                             convert(other, type)};
  if (const auto known = constant_of(operands[0])) return operands[*known != 0 ? 1 : 2];
  return operands[1] == operands[2] ? operands[1] : add({Op::select, type, operands});
}

// The zeros and ones are mostly the missing parts of real numbers, in rules for complex and dual
// ones.
std::optional<Id> Builder::simplify(Op op, Type type, Id a, Id b) {
  const std::optional<double> first = constant_of(a);
  const std::optional<double> second = constant_of(b);
  if (first && second) {
    const double number =
        op == Op::mod
            ? static_cast<double>(remainder_of(std::llround(*first), std::llround(*second)))
            : jit::apply(op, *first, *second);
    return std::isfinite(number) ? std::optional(constant(number, type)) : std::nullopt;
  }
  if (op == Op::add && first == 0) return b;
  if ((op == Op::add || op == Op::subtract) && second == 0) return a;
  if (op == Op::multiply && (first == 1 || second == 0)) return b;
  if ((op == Op::multiply || op == Op::divide) && (second == 1 || first == 0)) return a;
  return std::nullopt;
}

Id Builder::apply(Op op, std::vector<Id> operands) {
  if (op == Op::select) return select(operands[0], operands[1], operands[2]);
  const Signature signature = operation_of(op).signature;
  Type common = signature == Signature::real ? Type::real : Type::integer;
  for (const Id operand : operands) common = std::max(common, type_of(operand));
  if (signature == Signature::logical) common = Type::boolean;
  for (Id& operand : operands) operand = convert(operand, common);

  if (op == Op::mod && common == Type::real) {
    const Id quotient = apply(Op::floor, {apply(Op::divide, operands)});
    return apply(Op::subtract, {operands[0], apply(Op::multiply, {operands[1], quotient})});
  }
  const Type type = signature == Signature::comparison ? Type::boolean : common;
  if (const auto simpler = simplify(op, type, operands.front(), operands.back())) return *simpler;
  return add({op, type, operands});
}

}  // namespace reprise::jit
