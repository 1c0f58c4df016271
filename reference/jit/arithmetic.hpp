// What each operation means on the host.
#pragma once

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "reference/jit/program.hpp"

namespace reprise::jit {

// Signed overflow is undefined, so integers wrap by way of unsigned ones.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

// A NaN wins, so that a reduction cannot lose it.
template <class T>
T least(T a, T b) {
  return b < a || b != b ? b : a;  // NOLINT(misc-redundant-expression)
}
template <class T>
T greatest(T a, T b) {
  return b > a || b != b ? b : a;  // NOLINT(misc-redundant-expression)
}

// It has the sign of `b`, as in Python, and is 0 if `b` is.
inline std::int64_t remainder_of(std::int64_t a, std::int64_t b) {
  const std::int64_t rest = b == 0 || b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// Calls `use` with a function of two operands of type T, of which a unary one ignores the second.
// It is a template, so that a loop in `use` is compiled for each operation.
template <class T, class Use>
void with_operation(Op op, const Use& use) {
  using Safe = Wrapping<T>;
  switch (op) {
    case Op::negate: return use([](Safe a, T) { return -a; });
    case Op::add: return use([](Safe a, Safe b) { return a + b; });
    case Op::subtract: return use([](Safe a, Safe b) { return a - b; });
    case Op::multiply:
    case Op::logical_and: return use([](Safe a, Safe b) { return a * b; });
    case Op::min: return use([](T a, T b) { return least(a, b); });
    case Op::max:
    case Op::logical_or: return use([](T a, T b) { return greatest(a, b); });
    case Op::less: return use([](T a, T b) { return a < b; });
    case Op::less_equal: return use([](T a, T b) { return a <= b; });
    case Op::equal: return use([](T a, T b) { return a == b; });
    case Op::logical_not: return use([](T a, T) { return a == 0; });
    default: break;
  }
  if constexpr (std::is_integral_v<T>) {
    if (op == Op::mod) return use([](T a, T b) { return remainder_of(a, b); });
    if (op == Op::abs) return use([](T a, T) { return a < 0 ? -Safe(a) : Safe(a); });
  } else {
    switch (op) {
      case Op::abs: return use([](T a, T) { return std::abs(a); });
      case Op::divide: return use([](T a, T b) { return a / b; });
      case Op::pow: return use([](T a, T b) { return std::pow(a, b); });
      case Op::atan2: return use([](T a, T b) { return std::atan2(a, b); });
      case Op::hypot: return use([](T a, T b) { return std::hypot(a, b); });
#define REPRISE_CASE(name) \
  case Op::name: return use([](T a, T) { return std::name(a); });
        REPRISE_FOR_EACH_FUNCTION(REPRISE_CASE)
#undef REPRISE_CASE
      default: break;
    }
  }
  throw std::logic_error("an instruction has the wrong type");
}

template <class T>
T apply(Op op, T a, T b) {
  T result{};
  with_operation<T>(op, [&](auto function) { result = static_cast<T>(function(a, b)); });
  return result;
}

// Where a position past an edge leads, or -1 for nowhere.
inline std::int64_t within(std::int64_t position, std::int64_t side, Boundary boundary) {
  if (position >= 0 && position < side) return position;
  if (boundary == Boundary::periodic) return remainder_of(position, side);
  return boundary == Boundary::zero ? -1 : position < 0 ? 0 : side - 1;
}

// Calls `use` with a null pointer to the type that holds such an element.
template <class Real, class Use>
auto with_element(Element element, const Use& use) {
  switch (element) {
    case Element::boolean: return use(static_cast<std::uint8_t*>(nullptr));
    case Element::i32: return use(static_cast<std::int32_t*>(nullptr));
    case Element::i64: return use(static_cast<std::int64_t*>(nullptr));
    default: return use(static_cast<Real*>(nullptr));
  }
}

}  // namespace reprise::jit
