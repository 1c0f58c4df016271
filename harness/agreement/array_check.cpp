#include "harness/agreement/array_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace reprise::harness {
namespace {

using Complex = std::complex<double>;

// Roundings add up as a random walk, on each side. Library functions add a few more.
constexpr double deviations = 8;
constexpr double spare_roundings = 8;
constexpr double count_limit = 0.25;

struct Column {
  double largest = 0;
  double error = 0;
  bool whole = true;
};

double last_digit(const Accuracy& accuracy) {
  return accuracy.digits ? std::pow(10.0, 1 - *accuracy.digits) : 0;
}

// A large number is whole for lack of digits.
bool holds_counts(const Column& column, const Accuracy& accuracy) {
  return accuracy.is_table && column.whole && column.largest > 0 &&
         column.largest * std::max(last_digit(accuracy), 2 * roundoff_of(accuracy.precision)) < 1;
}

Tolerance tolerance_of(const Column& column, const Accuracy& accuracy, double scale) {
  if (accuracy.tolerance)
    return {*accuracy.tolerance, scale, "as asked, in units of the largest expected value"};
  Tolerance tolerance{
      roundoff_of(accuracy.precision) *
          (spare_roundings + deviations * std::sqrt(accuracy.operations)),
      scale,
      fmt::format(
          "in units of the largest expected value; 8 standard deviations of {:g} roundings in {}",
          accuracy.operations, name_of(accuracy.precision))};
  if (holds_counts(column, accuracy)) {
    tolerance.relative = std::min(tolerance.relative, count_limit / scale);
  } else if (accuracy.digits && scale > 0) {
    tolerance.relative += last_digit(accuracy) * column.largest / scale;
    tolerance.reason += fmt::format(", and the last of {} printed digits", *accuracy.digits);
  }
  return tolerance;
}

// A step number beside the results says nothing of their size.
double scale_of(const std::vector<Column>& columns, const Accuracy& accuracy) {
  double measured = 0;
  double counted = 0;
  for (const Column& column : columns) {
    double& scale = holds_counts(column, accuracy) ? counted : measured;
    scale = std::max(scale, column.largest);
  }
  return measured > 0 ? measured : counted;
}

}  // namespace

Check check_array(const std::string& name, const Array& got, const Array& expected,
                  const Accuracy& accuracy) {
  if (is_integer(accuracy.precision) && !accuracy.tolerance)
    return check_exact(name, Against::reference, got, expected);
  const Array ours = got.converted(DType::c128).clone();
  const Array theirs = expected.converted(DType::c128).clone();
  const Shape& shape = expected.spec().shape;
  std::vector<Column> columns(accuracy.is_table && shape.size() == 2 ? shape[1] : 1);
  for (std::int64_t i = 0; i < expected.spec().count(); ++i) {
    Complex& value = ours.values<Complex>()[i];
    Complex& wanted = theirs.values<Complex>()[i];
    Column& column = columns[i % columns.size()];
    if (std::isfinite(std::abs(wanted))) {
      column.largest = std::max(column.largest, std::abs(wanted));
      column.whole &= wanted == std::trunc(wanted.real());
    } else if (value == wanted || (std::isnan(value.real()) && std::isnan(wanted.real()))) {
      value = wanted = 0;
    }
    const double error = std::abs(value - wanted);
    column.error = std::isnan(error) ? INFINITY : std::max(column.error, error);
  }

  const double scale = scale_of(columns, accuracy);
  const auto worst = std::ranges::max_element(columns, {}, [&](const Column& column) {
    return std::pair(
        column.error > 0 ? column.error / tolerance_of(column, accuracy, scale).relative : 0,
        !holds_counts(column, accuracy));
  });
  for (std::int64_t i = 0; i < expected.spec().count(); ++i) {
    if (&columns[i % columns.size()] != &*worst)
      ours.values<Complex>()[i] = theirs.values<Complex>()[i];
  }
  const auto plain = [&](const Array& array) {
    return is_complex(expected.spec().dtype) ? array : real_parts(array);
  };
  return check_close(name, Against::reference, plain(ours), plain(theirs),
                     tolerance_of(*worst, accuracy, scale));
}

}  // namespace reprise::harness
