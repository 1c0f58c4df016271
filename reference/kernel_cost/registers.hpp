// Between a register's bits and the C++ type that they stand for.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "reference/kernel_cost/program.hpp"

namespace reprise::kernel_cost {

template <class T>
T from_bits(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
std::uint64_t to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): by its sign
  }
}

// Calls `visit` with a zero of that type.
template <class Visit>
auto with_type(Type type, const Visit& visit) {
  switch (type) {
    case Type::boolean:
    case Type::u8: return visit(std::uint8_t{});
    case Type::i8: return visit(std::int8_t{});
    case Type::i16: return visit(std::int16_t{});
    case Type::u16: return visit(std::uint16_t{});
    case Type::i32: return visit(std::int32_t{});
    case Type::u32: return visit(std::uint32_t{});
    case Type::i64: return visit(std::int64_t{});
    case Type::f32: return visit(float{});
    case Type::f64: return visit(double{});
    default: return visit(std::uint64_t{});
  }
}

}  // namespace reprise::kernel_cost
