#include "reference/jit/enclosure.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "reference/jit/arithmetic.hpp"

namespace reprise::jit {
namespace {

template <class Wide>
constexpr Wide infinity = std::numeric_limits<Wide>::infinity();
template <class Wide>
constexpr IntervalOf<Wide> everything{-infinity<Wide>, infinity<Wide>};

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

template <class Wide>
bool holds(IntervalOf<Wide> a, std::type_identity_t<Wide> point) {
  return a.low <= point && point <= a.high;
}

// Whether it holds phase + k period, for a whole k.
template <class Wide>
bool holds_repeat(IntervalOf<Wide> a, Wide phase, Wide period) {
  return std::ceil((a.low - phase) / period) <= std::floor((a.high - phase) / period);
}

template <class Wide>
IntervalOf<Wide> hull(IntervalOf<Wide> a, IntervalOf<Wide> b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

// For a function that is monotonic in each argument.
template <class Wide>
IntervalOf<Wide> over_corners(Op op, IntervalOf<Wide> a, IntervalOf<Wide> b) {
  IntervalOf<Wide> range{infinity<Wide>, -infinity<Wide>};
  bool is_known = true;
  with_operation<Wide>(op, [&](auto function) {
    const auto take = [&](Wide x, Wide y) {
      const auto corner = static_cast<Wide>(function(x, y));
      is_known &= !std::isnan(corner);
      range = hull(range, {corner, corner});
    };
    take(a.low, b.low);
    take(a.high, b.high);
    if (op > Op::hypot) return;  // The functions of one argument follow it.
    take(a.low, b.high);
    take(a.high, b.low);
  });
  return is_known ? range : everything<Wide>;
}

template <class Wide>
IntervalOf<Wide> magnitude(IntervalOf<Wide> a) {
  return {std::max({a.low, -a.high, Wide{0}}), std::max(-a.low, a.high)};
}

template <class Wide>
IntervalOf<Wide> wave(Op op, IntervalOf<Wide> a) {
  constexpr Wide pi = std::numbers::pi_v<Wide>;
  const Wide crest = op == Op::sin ? pi / 2 : 0;
  const IntervalOf<Wide> ends = over_corners(op, a, a);
  return {holds_repeat(a, crest + pi, 2 * pi) ? -1 : ends.low,
          holds_repeat(a, crest, 2 * pi) ? 1 : ends.high};
}

template <class Wide>
IntervalOf<Wide> exact_range(Op op, IntervalOf<Wide> a, IntervalOf<Wide> b) {
  using Interval = IntervalOf<Wide>;
  constexpr Interval unknown = everything<Wide>;
  constexpr Wide pi = std::numbers::pi_v<Wide>;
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

template <class Wide>
EnclosureOf<Wide>::EnclosureOf(const Program& program, const Data& data, double roundoff)
    : program_(program),
      data_(data),
      roundoff_(roundoff),
      values_(program.code.size()),
      results_(program.results.size()) {
  for (const Instruction& step : program.code) roundings_.push_back(roundings_of(step.op));
}

template <class Wide>
IntervalOf<Wide> EnclosureOf<Wide>::widened(Interval exact, double roundings) const {
  using Single = std::numeric_limits<float>;
  using Double = std::numeric_limits<double>;
  const bool is_single = roundoff_ > Double::epsilon();
  const Wide largest = is_single ? Single::max() : Double::max();
  const Wide smallest = is_single ? Single::denorm_min() : Double::denorm_min();
  const auto slack = [&](Wide end) {
    const Wide size = std::abs(end);
    return size == 0 || size == infinity<Wide> ? 0
                                               : roundings * std::max(size * roundoff_, smallest);
  };
  // What has overflowed stays infinite.
  return {exact.low < -largest ? -infinity<Wide> : exact.low - slack(exact.low),
          exact.high > largest ? infinity<Wide> : exact.high + slack(exact.high)};
}

template <class Wide>
IntervalOf<Wide> EnclosureOf<Wide>::leaf(const Instruction& step, std::int64_t position) const {
  if (step.op == Op::scalar && !ranges_.empty()) return ranges_[step.source];
  Wide number = step.op == Op::scalar ? data_.scalars[step.source] : step.number;
  const auto [depth, height, width] = data_.sides;
  Sides site{};
  if (position > 0) site = {position / width / height, position / width % height, position % width};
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
      return static_cast<Wide>(
          static_cast<const Stored*>(data_.arrays[step.source])[index * type.parts + step.part]);
    };
    number = program_.precision == Precision::f32 ? with_element<float>(type.element, read)
                                                  : with_element<double>(type.element, read);
  }
  if (step.type != Type::real || roundoff_ < std::numeric_limits<double>::epsilon())
    return {number, number};
  const Wide rounded = static_cast<float>(number);
  return hull<Wide>({number, number}, {rounded, rounded});
}

template <class Wide>
std::span<const IntervalOf<Wide>> EnclosureOf<Wide>::over(std::span<const Interval> scalars) {
  ranges_ = scalars;
  enclose(0);
  ranges_ = {};
  return results_;
}

template <class Wide>
std::vector<IntervalOf<Wide>> EnclosureOf<Wide>::operator()(std::int64_t position) {
  enclose(position);
  return results_;
}

template <class Wide>
void EnclosureOf<Wide>::enclose(std::int64_t position) {
  for (Id id = 0; id < std::ssize(values_); ++id) {
    const Instruction& step = program_.code[id];
    Interval& value = values_[id];
    const auto operand = [&](std::size_t which) { return values_[step.operands[which]]; };
    if (step.operands.empty()) {
      value = leaf(step, position);
    } else if (step.op == Op::select) {
      value = hull(operand(operand(0).low != 0 ? 1 : 2), operand(operand(0).high != 0 ? 1 : 2));
    } else {
      const bool is_square = step.op == Op::multiply && step.operands[0] == step.operands[1];
      value = is_square ? over_corners(step.op, magnitude(operand(0)), magnitude(operand(0)))
                        : exact_range(step.op, operand(0), operand(step.operands.size() - 1));
      if (step.type == Type::real) value = widened(value, roundings_[id]);
      has_overflowed_ |=
          step.type == Type::integer && (value.low >= 0x1p63 || value.high < -0x1p63);
    }
  }
  std::ranges::transform(program_.results, results_.begin(), [&](Id id) { return values_[id]; });
}

template class EnclosureOf<double>;
template class EnclosureOf<long double>;

}  // namespace reprise::jit
