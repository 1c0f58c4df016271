// Four random words become four normal numbers. For a path they serve one variable for four steps,
// from Philox's counter (path, step / 4, variable, 0). For oscillators they serve four of them for
// one step, from the counter (oscillator / 4, step, member, 2).
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "reference/support/philox.hpp"

namespace reprise::sde {

inline Philox philox_for(std::uint64_t seed) {
  return {static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)};
}

// The paper's generator.
inline std::uint32_t xorshift(std::uint32_t& state) {
  state ^= state >> 13;
  state ^= state << 17;
  return state ^= state >> 5;
}

// A state of 0 would stay there.
inline std::uint32_t xorshift_seed(const Philox& philox, std::uint32_t path) {
  return std::max(1U, philox({path, 0, 0, 1})[0]);
}

// Box and Muller's method. The half keeps the logarithm's argument from 0.
template <class Real>
std::array<Real, 4> normals_of(const Draw& words) {
  std::array<Real, 4> normals{};
  for (const int i : {0, 2}) {
    const Real uniform = std::fma(static_cast<Real>(words[i]), Real{0x1p-32}, Real{0x1p-33});
    const Real radius = std::sqrt(-2 * std::log(uniform));
    const Real angle = static_cast<Real>(static_cast<std::int32_t>(words[i + 1])) *
                       (std::numbers::pi_v<Real> * Real{0x1p-31});
    normals[i] = radius * std::cos(angle);
    normals[i + 1] = radius * std::sin(angle);
  }
  return normals;
}

}  // namespace reprise::sde
