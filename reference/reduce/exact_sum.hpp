// The oracle: a sum in integer arithmetic that rounds once, at the end.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace reprise::reference {

class ExactSum {
 public:
  // `value` must be finite.
  void add(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t exponent = (bits >> fraction_bits) & 0x7ff;
    const std::uint64_t hidden_bit = exponent == 0 ? 0 : std::uint64_t{1} << fraction_bits;
    const auto significand = static_cast<std::int64_t>((bits & fraction_mask) | hidden_bit);
    // Subnormal numbers have the same scale as exponent 1.
    bins_[exponent == 0 ? 1 : exponent] += (bits >> 63) != 0 ? -significand : significand;
  }

  void merge(const ExactSum& other);

  // The sum, rounded to the nearest FP64 number; infinite if there is none.
  double value() const;

 private:
  static constexpr int fraction_bits = 52;
  static constexpr std::uint64_t fraction_mask = (std::uint64_t{1} << fraction_bits) - 1;

  // Bin e counts units of 2^(e - 1075). 128 bits hold 2^74 significands.
  std::array<__int128, 2048> bins_{};
};

}  // namespace reprise::reference
