// Appends instructions to a program. It converts operands to a common type, folds constants, and
// gives a repeated expression its earlier value.
#pragma once

#include <map>
#include <optional>

#include "reference/jit/program.hpp"

namespace reprise::jit {

class Builder {
 public:
  Id constant(double number, Type type = Type::integer);
  Id add(const Instruction& instruction);
  Id convert(Id value, Type type);
  Id apply(Op op, std::vector<Id> operands);

  std::optional<double> constant_of(Id value) const;
  Type type_of(Id value) const { return code_[value].type; }
  const std::vector<Instruction>& code() const { return code_; }

 private:
  Id select(Id condition, Id chosen, Id other);
  std::optional<Id> simplify(Op op, Type type, Id a, Id b);

  std::vector<Instruction> code_;
  std::map<Instruction, Id> known_;
};

}  // namespace reprise::jit
