// MT19937's jump polynomials. The window n words ahead is the XOR of the windows j words ahead,
// over the terms z^j of z^n modulo the characteristic polynomial.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "reference/rng/generators.hpp"

namespace reprise::rng::twister {

// The exponents of the characteristic polynomial's 135 terms. With A = z^624 + z^397, B = A / z
// and the bits a_i of `matrix`, it is ((B + a_0) B + a_1 ...) A + a_31.
inline std::set<int> characteristic_terms() {
  std::set<int> terms{0};
  for (int bit = 0; bit < 32; ++bit) {
    std::set<int> product;
    const auto add = [&](int exponent) {
      if (product.erase(exponent) == 0) product.insert(exponent);
    };
    for (const int term : terms) {
      for (const int factor : {words, middle}) add(term + factor - (bit < 31 ? 1 : 0));
    }
    if ((matrix >> bit) % 2 == 1) add(0);
    terms = product;
  }
  return terms;
}

// Coefficients, 64 to a word from the lowest up, with room for a square and for shifts past it.
using Polynomial = std::array<std::uint64_t, words + 16>;

// Over GF(2), squaring doubles each exponent.
constexpr std::uint64_t square_of(std::uint32_t coefficients) {
  std::uint64_t square = coefficients;
  for (int shift = 16; shift > 0; shift /= 2)
    square = (square | square << shift) & ~std::uint64_t{0} / ((std::uint64_t{1} << shift) + 1);
  return square;
}

// Leaves the remainder by the characteristic polynomial.
inline void reduce(Polynomial& polynomial) {
  static const std::vector<int> terms = [] {
    const std::set<int> found = characteristic_terms();
    return std::vector(found.begin(), found.end());
  }();
  // The two highest terms are 623 apart, so this many words can be removed at once.
  constexpr int chunk = 9;
  for (int first = words / 2 / chunk * chunk; first >= 0; first -= chunk) {
    std::array<std::uint64_t, chunk + 2> quotient{};  // Between two zeros.
    const std::uint64_t* high = &polynomial[first + degree / 64];
    for (int i = 0; i < chunk; ++i)
      quotient[i + 1] = high[i] >> degree % 64 | high[i + 1] << (64 - degree % 64);
    if (std::ranges::max(quotient) == 0) continue;
    for (const unsigned term : terms) {
      std::uint64_t* to = &polynomial[first + term / 64];
      for (int i = 0; i <= chunk; ++i)
        to[i] ^= quotient[i + 1] << term % 64 | quotient[i] >> 1 >> (63 - term % 64);
    }
  }
}

// Takes z^n to z^2n, or to z^(2n + 1). The coefficients are 32 to a word, from the lowest up.
inline void double_exponent(std::vector<std::uint32_t>& power, bool adds_one = false) {
  Polynomial square{};
  for (int i = 0; i < words; ++i) square[i] = square_of(power[i]) << (adds_one ? 1 : 0);
  reduce(square);
  for (int i = 0; i < words; ++i)
    power[i] = static_cast<std::uint32_t>(square[i / 2] >> i % 2 * 32);
}

// `n` is given from its top bit down.
inline std::vector<std::uint32_t> power_of_z(const std::vector<bool>& n) {
  std::vector<std::uint32_t> power(words);
  power[0] = 1;
  for (const bool odd : n) double_exponent(power, odd);
  return power;
}

}  // namespace reprise::rng::twister
