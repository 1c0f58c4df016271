#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "reference/support/half.hpp"

namespace reprise::harness {

enum class DType { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, c64, c128 };

// A byte that is true unless zero. A file may hold any byte there, which a C++ bool may not.
struct Boolean {
  std::uint8_t byte;
};

// In the order of DType.
using ElementTypes = std::tuple<Boolean, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                                std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, Float16,
                                BFloat16, float, double, std::complex<float>, std::complex<double>>;
inline constexpr std::size_t dtype_count = std::tuple_size_v<ElementTypes>;

template <class T, std::size_t Index = 0>
constexpr DType dtype_of() {
  static_assert(Index < dtype_count, "an array cannot have elements of this type");
  using Listed = std::tuple_element_t<Index, ElementTypes>;
  // long long is not int64_t, though they have the same bits.
  constexpr bool is_like = std::is_integral_v<T> && std::is_integral_v<Listed> &&
                           sizeof(T) == sizeof(Listed) &&
                           std::is_signed_v<T> == std::is_signed_v<Listed>;
  if constexpr (is_like || std::is_same_v<std::remove_const_t<T>, Listed>) {
    return static_cast<DType>(Index);
  } else {
    return dtype_of<T, Index + 1>();
  }
}

// Calls action(T{}) with the element type that `dtype` names, which must be one of those listed.
template <class First, class... Rest, class Action>
decltype(auto) with_type(DType dtype, const Action& action) {
  if constexpr (sizeof...(Rest) == 0) {
    return action(First{});
  } else {
    return dtype == dtype_of<First>() ? action(First{}) : with_type<Rest...>(dtype, action);
  }
}

template <class Action>
decltype(auto) with_any_type(DType dtype, const Action& action) {
  return std::apply([&](auto... types) { return with_type<decltype(types)...>(dtype, action); },
                    ElementTypes{});
}

constexpr bool is_complex(DType dtype) {
  return dtype >= DType::c64;
}
constexpr bool is_integer(DType dtype) {
  return dtype < DType::f16;
}

std::int64_t element_bytes(DType dtype);
// Half the distance from 1 to the next number; 0 for an integer type.
double roundoff_of(DType dtype);

// "f16", "c128" and so on.
std::string_view name_of(DType dtype);
DType dtype_named(std::string_view name);
// The type that rounds as that arithmetic does: TF32 has the bits of FP16. Empty for an empty name.
std::optional<DType> precision_named(std::string_view name);

}  // namespace reprise::harness
