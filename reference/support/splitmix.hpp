// SplitMix64 as a counter-based stream: draw k needs no earlier draw, and no standard library
// distribution is involved, so generated inputs are the same on every machine.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace reprise {

class SplitMix {
 public:
  static constexpr const char* name = "splitmix64/1";

  explicit constexpr SplitMix(std::uint64_t seed) : seed_(seed) {}

  constexpr std::uint64_t bits(std::uint64_t k) const {
    std::uint64_t z = seed_ + (k + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
  }

  // On [0, 1), with 24 bits: exact in FP32.
  constexpr float uniform(std::uint64_t k) const {
    return static_cast<float>(static_cast<std::int32_t>(bits(k) >> 40)) * 0x1p-24F;
  }

  // On [-1, 1).
  constexpr float signed_uniform(std::uint64_t k) const { return 2 * uniform(k) - 1; }

  // Box-Muller on draws 2k and 2k + 1.
  double normal(std::uint64_t k) const {
    const double radius = std::sqrt(-2 * std::log(1.0 - uniform(2 * k)));
    return radius * std::cos(2 * std::numbers::pi * uniform(2 * k + 1));
  }

 private:
  std::uint64_t seed_;
};

}  // namespace reprise
