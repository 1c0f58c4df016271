#include <algorithm>
#include <cmath>

#include "reference/jit/audit.hpp"

namespace reprise::jit {
namespace {

using std::int64_t;

// Under 2^63 by more than the bounds' own rounding.
constexpr double safe_size = 0x1p62;

template <class Stored>
double largest_of(const void* array, int64_t count) {
  const auto [low, high] = std::ranges::minmax(std::span(static_cast<const Stored*>(array), count));
  return std::max(-static_cast<double>(low), static_cast<double>(high));
}

double size_of(const Instruction& step, const std::vector<double>& sizes, const Program& program,
               const Data& data) {
  if (step.type != Type::integer) return 1;
  const auto operand = [&](std::size_t which) { return sizes[step.operands[which]]; };
  switch (step.op) {
    case Op::constant: return std::abs(step.number);
    case Op::coordinate: return static_cast<double>(data.sides[step.source]);
    case Op::load:
      return program.arrays[step.source].element == Element::i32
                 ? largest_of<std::int32_t>(data.arrays[step.source], data.count())
                 : largest_of<int64_t>(data.arrays[step.source], data.count());
    case Op::add:
    case Op::subtract: return operand(0) + operand(1);
    case Op::multiply: return operand(0) * operand(1);
    case Op::mod: return operand(1);
    case Op::select: return std::max(operand(1), operand(2));
    default: return std::max(operand(0), operand(step.operands.size() - 1));
  }
}

}  // namespace

bool integers_fit(const Program& program, const Data& data) {
  const bool adds = program.reduction == Reduction::sum && program.has_integer_total();
  std::vector<double> sizes;
  sizes.reserve(program.code.size());
  for (const Instruction& step : program.code) sizes.push_back(size_of(step, sizes, program, data));
  const double total_size =
      adds ? sizes[program.results[0]] * static_cast<double>(data.count()) : 0;
  if (std::max(std::ranges::max(sizes), total_size) < safe_size) return true;

  // Only a formula that might overflow pays for a look at each element.
  Enclosure enclose(program, data, 0x1p-53);
  long double total = 0;
  for (int64_t i = 0; i < data.count() && !enclose.has_overflowed(); ++i)
    total += enclose(i)[0].middle();
  return !enclose.has_overflowed() && !(adds && (total >= 0x1p63L || total < -0x1p63L));
}

}  // namespace reprise::jit
