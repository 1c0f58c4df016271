// A vector register of bytes, with the three operations that the compilers' operators lack. Its
// size depends on -march, so it may appear in no interface.
#pragma once

#include "reference/support/pack.hpp"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace reprise::motif::byte_lanes {

inline constexpr std::uint8_t saturated = 255;

#if defined(__AVX512BW__)

using Bytes = Pack<std::uint8_t, 64>;

inline Bytes add_saturating(Bytes a, Bytes b) {
  return Bytes(_mm512_adds_epu8(__m512i(a), __m512i(b)));
}
// A bit for each lane.
inline std::uint64_t unsaturated(Bytes a) {
  return _mm512_cmpneq_epu8_mask(__m512i(a), _mm512_set1_epi8(-1));
}
#if defined(__AVX512VBMI__)
// A table has an entry for each word of so many bases, and repeats to fill its register.
inline constexpr int bases_per_index = 3;
inline Bytes look_up(Bytes table, Bytes indices) {
  return Bytes(_mm512_maskz_permutexvar_epi8(~0ULL, __m512i(indices), __m512i(table)));
}
#else
inline constexpr int bases_per_index = 2;
inline Bytes look_up(Bytes table, Bytes indices) {
  return Bytes(_mm512_shuffle_epi8(__m512i(table), __m512i(indices)));
}
#endif

#elif defined(__AVX2__)

using Bytes = Pack<std::uint8_t, 32>;
inline constexpr int bases_per_index = 2;

inline Bytes add_saturating(Bytes a, Bytes b) {
  return Bytes(_mm256_adds_epu8(__m256i(a), __m256i(b)));
}
inline std::uint64_t unsaturated(Bytes a) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(__m256i(a != saturated)));
}
inline Bytes look_up(Bytes table, Bytes indices) {
  return Bytes(_mm256_shuffle_epi8(__m256i(table), __m256i(indices)));
}

#else

using Bytes = Pack<std::uint8_t, 16>;
inline constexpr int bases_per_index = 1;

inline Bytes add_saturating(Bytes a, Bytes b) {
  return a + (b < ~a ? b : ~a);
}
inline std::uint64_t unsaturated(Bytes a) {
  std::uint64_t bits = 0;
  if (!any_lane(a != saturated)) return bits;
  for (int lane = 0; lane < 16; ++lane) bits |= std::uint64_t{a[lane] != saturated} << lane;
  return bits;
}
inline Bytes look_up(Bytes table, Bytes indices) {
  const auto entry = [&](std::uint8_t index) { return Bytes(indices == index) & table[index]; };
  return entry(0) | entry(1) | entry(2) | entry(3);
}

#endif

inline constexpr int count = sizeof(Bytes);
// In the time of one that is a single instruction.
inline constexpr int cost_of_a_look_up = bases_per_index > 1 ? 1 : 5;

inline Bytes load(const std::uint8_t* from) {
  Bytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

}  // namespace reprise::motif::byte_lanes
