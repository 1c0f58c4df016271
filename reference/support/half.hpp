// Storage types for 16-bit floats, with the same bits as CUDA's __half and __nv_bfloat16.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace reprise {

struct Float16 {
  std::uint16_t bits;
};

struct BFloat16 {
  std::uint16_t bits;
};

inline constexpr double float16_max = 65504;

// Round to nearest, ties to even.
Float16 to_float16(float value);
BFloat16 to_bfloat16(float value);

template <class T>
T round_to(float value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return to_float16(value);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat16(value);
  } else {
    return value;
  }
}

// Exact widening. It has no comparison, which would keep GCC from vectorising loops over arrays.
inline float widen(Float16 value) {
  const std::int32_t magnitude = value.bits & 0x7fff;
  const std::int32_t is_subnormal = (magnitude - 0x0400) >> 31;
  const std::int32_t is_special = (0x7bff - magnitude) >> 31;
  constexpr std::int32_t rebias = (127 - 15) << 23;
  constexpr std::int32_t smallest_normal = rebias + (1 << 23);
  // A subnormal is read as if it had a leading 1, which is then subtracted.
  const std::int32_t bits =
      (magnitude << 13) + rebias + (is_special & rebias) + (is_subnormal & (1 << 23));
  const float size =
      std::bit_cast<float>(bits) - std::bit_cast<float>(is_subnormal & smallest_normal);
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(size) | (value.bits & 0x8000U) << 16);
}

inline float widen(BFloat16 value) {
  return std::bit_cast<float>(std::uint32_t{value.bits} << 16);
}

inline float widen(float value) {
  return value;
}
inline double widen(double value) {
  return value;
}

}  // namespace reprise
