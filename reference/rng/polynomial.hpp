// MT19937's jump polynomials. The window n words ahead is the XOR of the windows j words ahead,
// over the terms z^j of z^n modulo the characteristic polynomial.
#pragma once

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

// Returns the coefficients, 32 to a word from the lowest up. `n` is given from its top bit down.
inline std::vector<std::uint32_t> power_of_z(const std::vector<bool>& n) {
  static const std::vector<int> terms = [] {
    const std::set<int> found = characteristic_terms();
    return std::vector(found.begin(), found.end());
  }();
  std::vector<std::uint32_t> power(words);
  power[0] = 1;
  for (const bool odd : n) {
    // Over GF(2), squaring doubles each exponent.
    std::vector<std::uint32_t> square(2 * words + 1);
    for (int j = 0; j < degree; ++j) {
      const int to = 2 * j + (odd ? 1 : 0);
      square[to / 32] |= (power[j / 32] >> j % 32) % 2 << to % 32;
    }
    // The two highest terms are far apart, so 32 coefficients can be removed at once.
    for (int word = words - 1; word >= 0; --word) {
      const int at = word + degree / 32;
      const std::uint32_t high = square[at] >> degree % 32 | square[at + 1] << (32 - degree % 32);
      if (high == 0) continue;
      for (const int term : terms) {
        const std::uint64_t shifted = std::uint64_t{high} << term % 32;
        square[word + term / 32] ^= static_cast<std::uint32_t>(shifted);
        square[word + term / 32 + 1] ^= static_cast<std::uint32_t>(shifted >> 32);
      }
    }
    power.assign(square.begin(), square.begin() + words);
  }
  return power;
}

}  // namespace reprise::rng::twister
