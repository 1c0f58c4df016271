#include "harness/agreement/array_check.hpp"

#include <fmt/format.h>

#include <cmath>

namespace reprise::harness {
namespace {

// Roundings add up as a random walk, on each side. Library functions add a few more.
constexpr double deviations = 8;
constexpr double spare_roundings = 8;

Tolerance tolerance_of(const Accuracy& accuracy, double scale) {
  if (accuracy.tolerance)
    return {*accuracy.tolerance, scale, "as asked, in units of the largest expected value"};
  Tolerance tolerance{
      roundoff_of(accuracy.precision) *
          (spare_roundings + deviations * std::sqrt(accuracy.operations)),
      scale,
      fmt::format(
          "in units of the largest expected value; 8 standard deviations of {:g} roundings in {}",
          accuracy.operations, name_of(accuracy.precision))};
  if (accuracy.digits) {
    tolerance.relative += std::pow(10.0, 1 - *accuracy.digits);
    tolerance.reason += fmt::format(", and the last of {} printed digits", *accuracy.digits);
  }
  return tolerance;
}

}  // namespace

Check check_array(const std::string& name, const Array& got, const Array& expected,
                  const Accuracy& accuracy) {
  if (is_integer(accuracy.precision) && !accuracy.tolerance)
    return check_exact(name, Against::reference, got, expected);
  const Array ours = got.converted(DType::c128).clone();
  const Array theirs = expected.converted(DType::c128).clone();
  double scale = 0;
  for (std::int64_t i = 0; i < expected.spec().count(); ++i) {
    auto& value = ours.values<std::complex<double>>()[i];
    auto& wanted = theirs.values<std::complex<double>>()[i];
    if (std::isfinite(std::abs(wanted))) {
      scale = std::max(scale, std::abs(wanted));
    } else if (value == wanted || (std::isnan(value.real()) && std::isnan(wanted.real()))) {
      value = wanted = 0;
    }
  }
  const auto plain = [&](const Array& array) {
    return is_complex(expected.spec().dtype) ? array : real_parts(array);
  };
  return check_close(name, Against::reference, plain(ours), plain(theirs),
                     tolerance_of(accuracy, scale));
}

}  // namespace reprise::harness
