#include "reference/kernel_cost/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <stdexcept>

#include "reference/kernel_cost/registers.hpp"

namespace reprise::kernel_cost {
namespace {

// A float saturates on its way to an integer.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <class T>
class Lanewise {
 public:
  Lanewise(const Bits& a, const Bits& b, Bits& result) : a_(a), b_(b), result_(result) {}

  void apply(Op op) const {
    switch (op) {
      case Op::add: return ring(std::plus());
      case Op::subtract: return ring(std::minus());
      case Op::multiply: return ring(std::multiplies());
      case Op::less: return each(std::less<T>());
      case Op::less_equal: return each(std::less_equal<T>());
      case Op::equal: return each(std::equal_to<T>());
      case Op::not_equal: return each(std::not_equal_to<T>());
      default: return apply_by_kind(op);
    }
  }

 private:
  template <class Function>
  void each(Function function) const {
    for (int lane = 0; lane < warp_size; ++lane)
      result_[lane] = to_bits(function(from_bits<T>(a_[lane]), from_bits<T>(b_[lane])));
  }

  // Integers wrap round.
  template <class Function>
  void ring(Function function) const {
    using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    each([&](T a, T b) { return static_cast<T>(function(Wide(a), Wide(b))); });
  }

  void apply_by_kind(Op op) const
    requires std::is_floating_point_v<T>
  {
    if (op == Op::divide) return each(std::divides<T>());
    each([op](T a, T b) { return op == Op::minimum ? std::fmin(a, b) : std::fmax(a, b); });
  }

  void apply_by_kind(Op op) const
    requires std::is_integral_v<T>
  {
    static constexpr std::uint64_t width = 8 * sizeof(T);
    static constexpr auto minus_one = [](T b) { return std::is_signed_v<T> && b == T(-1); };
    switch (op) {
      case Op::divide:
        return each([](T a, T b) { return T(b == 0 ? 0 : minus_one(b) ? -to_bits(a) : a / b); });
      case Op::remainder:
        return each([](T a, T b) { return T(b == 0 || minus_one(b) ? 0 : a % b); });
      case Op::shift_left:
        return each([](T a, T b) { return T(to_bits(b) < width ? to_bits(a) << b : 0); });
      case Op::shift_right:
        return each(
            [](T a, T b) { return T(to_bits(b) < width ? a >> b : a >> (width - 1) >> 1); });
      case Op::bit_and: return ring(std::bit_and());
      case Op::bit_or: return ring(std::bit_or());
      case Op::bit_xor: return ring(std::bit_xor());
      case Op::minimum: return each([](T a, T b) { return std::min(a, b); });
      case Op::maximum: return each([](T a, T b) { return std::max(a, b); });
      default: throw std::logic_error("not arithmetic");
    }
  }

  const Bits& a_;
  const Bits& b_;
  Bits& result_;
};

void convert(Type from, Type to, const Bits& a, Bits& result) {
  with_type(from, [&]<class From>(From) {
    with_type(to, [&]<class To>(To) {
      for (int lane = 0; lane < warp_size; ++lane)
        result[lane] = to_bits(converted<To>(from_bits<From>(a[lane])));
    });
  });
}

}  // namespace

std::uint64_t normalised(Type type, std::uint64_t bits) {
  return with_type(type, [&]<class T>(T) { return to_bits(from_bits<T>(bits)); });
}

std::uint64_t bits_of(Type type, double value) {
  return with_type(type, [&]<class T>(T) { return to_bits(converted<T>(value)); });
}

void compute(const Statement& statement, const Bits& a, const Bits& b, Bits& result) {
  switch (statement.op) {
    case Op::move: result = a; return;
    case Op::convert: return convert(statement.from, statement.type, a, result);
    case Op::bit_cast:
      for (int lane = 0; lane < warp_size; ++lane)
        result[lane] = normalised(statement.type, a[lane]);
      return;
    case Op::index:
      for (int lane = 0; lane < warp_size; ++lane)
        result[lane] = a[lane] + b[lane] * static_cast<std::uint64_t>(statement.number);
      return;
    default:
      with_type(statement.from, [&]<class T>(T) { Lanewise<T>(a, b, result).apply(statement.op); });
  }
}

}  // namespace reprise::kernel_cost
