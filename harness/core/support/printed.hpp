// Numbers as programs print them.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string_view>

namespace reprise::harness {

// As C, Fortran or a spreadsheet writes one: 1.5D+02, 0.3-100, 1,5, −2, NaN.
std::optional<double> printed_number(std::string_view word);
bool is_printed_integer(std::string_view word);
// The significant ones.
int printed_digits(std::string_view word);

// How finely a column of numbers was printed. By default, it is exact.
struct Resolution {
  int digits = 0;   // The most significant ones that any number has.
  double step = 0;  // The finest place that any has, which binds a format with fixed decimals.

  // One unit in the last place.
  double at(double magnitude) const;
};

// Numbers with under `least_digits` are more likely exact than rounded.
Resolution resolution_of(std::span<const std::string_view> words, int least_digits);
// Of numbers that were read from text. Zeros at their ends are lost, so it may come out finer.
template <std::floating_point Real>
Resolution resolution_of(std::span<const Real> values, int least_digits);

}  // namespace reprise::harness
