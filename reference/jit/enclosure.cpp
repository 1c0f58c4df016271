#include "reference/jit/enclosure.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "reference/jit/arithmetic.hpp"

namespace reprise::jit {
namespace {

using Wide = long double;
constexpr Wide infinity = std::numeric_limits<Wide>::infinity();
constexpr Interval unknown{-infinity, infinity};
constexpr Wide pi = std::numbers::pi_v<Wide>;

// CUDA documents up to 4 units in the last place for its functions, and each is two roundoffs.
double roundings_of(Op op) {
  switch (op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::sqrt:
    case Op::convert: return 1.01;
    case Op::floor:
    case Op::rint: return 0;
    default: return operation_of(op).signature == Signature::real ? 8 : 0;
  }
}

bool holds(Interval a, Wide point) {
  return a.low <= point && point <= a.high;
}

// Whether it holds phase + k period, for a whole k.
bool holds_repeat(Interval a, Wide phase, Wide period) {
  return std::ceil((a.low - phase) / period) <= std::floor((a.high - phase) / period);
}

Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

// For a function that is monotonic in each argument.
Interval over_corners(Op op, Interval a, Interval b) {
  Interval range{infinity, -infinity};
  for (const auto& [x, y] : {std::pair(a.low, b.low), std::pair(a.high, b.high),
                             std::pair(a.low, b.high), std::pair(a.high, b.low)}) {
    const Wide corner = apply(op, x, y);
    if (std::isnan(corner)) return unknown;
    range = hull(range, {corner, corner});
  }
  return range;
}

Interval magnitude(Interval a) {
  return {std::max({a.low, -a.high, Wide{0}}), std::max(-a.low, a.high)};
}

Interval wave(Op op, Interval a) {
  const Wide crest = op == Op::sin ? pi / 2 : 0;
  const Interval ends = over_corners(op, a, a);
  return {holds_repeat(a, crest + pi, 2 * pi) ? -1 : ends.low,
          holds_repeat(a, crest, 2 * pi) ? 1 : ends.high};
}

Interval exact_range(Op op, Interval a, Interval b) {
  const bool are_points = a.low == a.high && b.low == b.high;
  switch (op) {
    case Op::convert: return a;
    case Op::abs: return magnitude(a);
    case Op::cosh:
    case Op::hypot: return over_corners(op, magnitude(a), magnitude(b));
    case Op::sin:
    case Op::cos: return wave(op, a);
    case Op::tan: return holds_repeat(a, pi / 2, pi) ? unknown : over_corners(op, a, a);
    case Op::sqrt: return over_corners(op, {std::max(a.low, Wide{0}), a.high}, a);
    case Op::divide: return holds(b, 0) ? unknown : over_corners(op, a, b);
    case Op::pow: return a.low < 0 && a.high > 0 ? unknown : over_corners(op, a, b);
    // On the cut, the sign of a zero decides.
    case Op::atan2: return holds(a, 0) && b.low <= 0 ? Interval{-pi, pi} : over_corners(op, a, b);
    case Op::equal:
      return are_points ? over_corners(op, a, b)
                        : Interval{0, holds(a, b.low) || holds(b, a.low) ? Wide{1} : Wide{0}};
    case Op::mod: {
      if (!are_points) return unknown;
      const auto rest = static_cast<Wide>(remainder_of(std::llround(a.low), std::llround(b.low)));
      return {rest, rest};
    }
    default: return over_corners(op, a, b);
  }
}

}  // namespace

Interval Enclosure::widened(Interval exact, double roundings) const {
  using Single = std::numeric_limits<float>;
  using Double = std::numeric_limits<double>;
  const bool is_single = roundoff_ > Double::epsilon();
  const Wide largest = is_single ? Single::max() : Double::max();
  const Wide smallest = is_single ? Single::denorm_min() : Double::denorm_min();
  const auto slack = [&](Wide end) {
    const Wide size = std::abs(end);
    return size == 0 || size == infinity ? 0 : roundings * std::max(size * roundoff_, smallest);
  };
  // What has overflowed stays infinite.
  return {exact.low < -largest ? -infinity : exact.low - slack(exact.low),
          exact.high > largest ? infinity : exact.high + slack(exact.high)};
}

Interval Enclosure::leaf(const Instruction& step, std::int64_t position) const {
  if (step.op == Op::scalar && !ranges_.empty()) return ranges_[step.source];
  const auto [depth, height, width] = data_.sides;
  const Sides site{position / width / height, position / width % height, position % width};
  Wide number = step.op == Op::scalar ? data_.scalars[step.source] : step.number;
  if (step.op == Op::coordinate) number = static_cast<Wide>(site[step.source]);
  if (step.op == Op::load) {
    std::int64_t index = 0;
    for (int axis = 0; axis < max_rank; ++axis) {
      const auto along =
          within(site[axis] + step.offset[axis], data_.sides[axis], program_.boundary);
      if (along < 0) return {};
      index = index * data_.sides[axis] + along;
    }
    const ArrayType type = program_.arrays[step.source];
    const auto read = [&]<class Stored>(Stored*) -> Wide {
      return static_cast<const Stored*>(data_.arrays[step.source])[index * type.parts + step.part];
    };
    number = program_.precision == Precision::f32 ? with_element<float>(type.element, read)
                                                  : with_element<double>(type.element, read);
  }
  if (step.type != Type::real || roundoff_ < std::numeric_limits<double>::epsilon())
    return {number, number};
  const Wide rounded = static_cast<float>(number);
  return hull({number, number}, {rounded, rounded});
}

std::vector<Interval> Enclosure::over(std::span<const Interval> scalars) {
  ranges_ = scalars;
  std::vector<Interval> results = (*this)(0);
  ranges_ = {};
  return results;
}

std::vector<Interval> Enclosure::operator()(std::int64_t position) {
  for (Id id = 0; const Instruction& step : program_.code) {
    Interval& value = values_[id++];
    const auto operand = [&](std::size_t which) { return values_[step.operands[which]]; };
    if (step.operands.empty()) {
      value = leaf(step, position);
    } else if (step.op == Op::select) {
      value = hull(operand(operand(0).low != 0 ? 1 : 2), operand(operand(0).high != 0 ? 1 : 2));
    } else {
      const bool is_square = step.op == Op::multiply && step.operands[0] == step.operands[1];
      value = is_square ? over_corners(step.op, magnitude(operand(0)), magnitude(operand(0)))
                        : exact_range(step.op, operand(0), operand(step.operands.size() - 1));
      if (step.type == Type::real) value = widened(value, roundings_of(step.op));
      has_overflowed_ |=
          step.type == Type::integer && (value.low >= 0x1p63L || value.high < -0x1p63L);
    }
  }
  std::vector<Interval> results(program_.results.size());
  std::ranges::transform(program_.results, results.begin(), [&](Id id) { return values_[id]; });
  return results;
}

}  // namespace reprise::jit
