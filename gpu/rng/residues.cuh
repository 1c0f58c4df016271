// How a lane of a torus generator holds y = x / 2^scale modulo its prime, 2^bits - c. Steps use
// 32-bit products alone, as a wide one costs about four times as much.
#pragma once

#include <cstdint>

#include "gpu/rng/instructions.cuh"
#include "reference/rng/generators.hpp"

namespace reprise::gpu::random {

using rng::Generator;

template <Generator Which>
struct TorusConstants {
  static constexpr int bits = rng::torus_map(Which).bits;
  static constexpr int digit_bits = rng::torus_map(Which).digit_bits;
  static constexpr int c = rng::torus_map(Which).c;
  static constexpr int k = rng::torus_map(Which).k;
  static constexpr int q = rng::torus_map(Which).q;
};

// For a prime below 2^31. GM31 holds y - 1 with y from 1 to p, as its digit counts zero as p.
template <Generator Which>
struct WordResidue {
  using Map = TorusConstants<Which>;
  using Word = std::uint32_t;
  static constexpr Word p = (Word{1} << Map::bits) - Map::c;
  static constexpr bool is_gm31 = Which == Generator::gm31;

  REPRISE_ANYWHERE void set(Word y) { word = is_gm31 ? subtract_if_above(y + p - 1, p) : y; }
  REPRISE_ANYWHERE Word get() const { return is_gm31 ? subtract_if_above(word + 1, p) : word; }

  // Sets this to k newer - q this.
  REPRISE_ANYWHERE void step(const WordResidue& newer) {
    constexpr Word k = Map::k;
    constexpr Word q = Map::q;
    if constexpr (is_gm31) {
      // The top bits give a quotient that is at most one short. What it leaves fits a word.
      const auto top = static_cast<std::int32_t>(k * (newer.word >> 5) - q * (word >> 5) - (q + 1));
      word = k * newer.word - q * word + (k - q - 1) - static_cast<Word>(top >> 26) * p;
    } else {
      // With the power of two that k and q share taken out, the sum fits a word.
      constexpr Word common = (k | q) & (~(k | q) + 1);
      const Word sum = k / common * newer.word + q / common * (p - word);
      word = sum * common - sum / ((Word{1} << Map::bits) / common) * p;
    }
    word = subtract_if_above(word, p);
  }

  // y / p in 32 bits, of which the digit's are exact.
  REPRISE_ANYWHERE std::uint32_t fraction() const {
    if constexpr (Map::digit_bits > 1) {
      return 8 * word + (3 * word >> 26);  // 1 / p is (2^29 + 3) / 2^58, less a part in 2^54.
    } else {
      return (word + (is_gm31 || Which == Generator::gq58x1 ? 1 : 0)) << (32 - Map::bits);
    }
  }

  Word word;
};

// For a larger prime: three limbs, short enough to be multiplied by k and q. The overflow folds
// into the low limb and is not carried on, so the value may lie a little outside [0, p).
template <Generator Which>
struct LimbResidue {
  using Map = TorusConstants<Which>;
  using Word = std::uint64_t;
  static constexpr Word p = (Word{1} << Map::bits) - Map::c;
  static constexpr int limb_bits = Map::bits / 3;
  static constexpr int top_bits = Map::bits - 2 * limb_bits;
  static constexpr int mask = (1 << limb_bits) - 1;

  REPRISE_ANYWHERE void set(Word y) {
    low = static_cast<int>(y & mask);
    middle = static_cast<int>(y >> limb_bits & mask);
    top = static_cast<int>(y >> 2 * limb_bits);
  }
  REPRISE_ANYWHERE Word get() const {
    const Word y = (((Word(top) << limb_bits) + middle) << limb_bits) + low;
    return subtract_if_above(static_cast<std::int64_t>(y) < 0 ? y + p : y, p);
  }

  REPRISE_ANYWHERE void step(const LimbResidue& newer) {
    low = Map::k * newer.low - Map::q * low;
    middle = Map::k * newer.middle - Map::q * middle + (low >> limb_bits);
    top = Map::k * newer.top - Map::q * top + (middle >> limb_bits);
    low = (low & mask) + Map::c * (top >> top_bits);
    middle &= mask;
    top &= (1 << top_bits) - 1;
  }

  // Digit j starts at j p / 2^v, which is c j / 2^v short of where the top bits would say.
  REPRISE_ANYWHERE std::uint32_t fraction() const {
    constexpr int rest = top_bits - Map::digit_bits;
    const int nearest = (top + (1 << (rest - 1))) >> rest;
    const int raised = low + ((Map::c * nearest) >> Map::digit_bits);
    return static_cast<std::uint32_t>(top + ((middle + (raised >> limb_bits)) >> limb_bits))
           << (32 - top_bits);
  }

  int low;
  int middle;
  int top;
};

}  // namespace reprise::gpu::random
