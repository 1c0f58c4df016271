// The random numbers of the spin models. A draw depends only on the seed and on what it is for,
// and events compare it with an integer, so every order of work gives the same bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "reference/support/philox.hpp"

namespace reprise::lattice {

class Stream {
 public:
  explicit constexpr Stream(std::uint64_t seed)
      : philox_(static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)) {}

  constexpr Draw draw(std::uint32_t site, std::uint32_t time, std::uint32_t system,
                      std::uint32_t purpose) const {
    return philox_({site, time, system, purpose});
  }

 private:
  Philox philox_;
};

// A random word is below this with the given probability, to within 2^-32.
inline std::uint32_t threshold_of(double probability) {
  return static_cast<std::uint32_t>(std::min(std::round(probability * 0x1p32), 0x1p32 - 1));
}

// A random word as one of 0 to count - 1.
constexpr std::uint32_t choose(std::uint32_t word, std::uint32_t count) {
  return static_cast<std::uint32_t>(std::uint64_t{word} * count >> 32);
}

}  // namespace reprise::lattice
