#include "harness/runner/text/table_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace reprise::harness {
namespace {

constexpr double jump_between_quantities = 1e6;
constexpr std::size_t most_reported = 10;

double largest_finite(std::span<const double> values) {
  double largest = 0;
  for (const double value : values)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

Array column_of(const Array& matrix, std::int64_t column) {
  const Shape& shape = matrix.spec().shape;
  const std::int64_t width = element_bytes(matrix.spec().dtype);
  Array values({matrix.spec().dtype, {shape[0]}});
  for (std::int64_t row = 0; row < shape[0]; ++row)
    std::copy_n(matrix.data() + (row * shape[1] + column) * width, width,
                values.data() + row * width);
  return values;
}

Accuracy as_printed(Accuracy accuracy, const Array& got, const Array& expected,
                    std::optional<int> digits) {
  const auto resolution = [&](const Array& array, int least) {
    return array.spec().dtype == DType::f32
               ? resolution_of(array.values<const float>(), least)
               : resolution_of(real_parts(array).values<const double>(), least);
  };
  const Array numbers = real_parts(expected);
  const std::span<const double> values = numbers.values<const double>();
  const double largest = largest_finite(values);
  accuracy.printed = resolution(expected, least_digits_in_a_table);
  accuracy.printed_by_port = resolution(got, least_digits_in_a_table);
  double last_digit = 2 * roundoff_of(accuracy.precision);
  if (digits) {
    last_digit = std::max(last_digit, std::pow(10.0, 1 - *digits));
    accuracy.printed = {*digits,
                        std::min(last_digit * largest,
                                 std::max(resolution(expected, 0).step, resolution(got, 0).step))};
  }
  // A large number is whole for lack of digits.
  accuracy.holds_counts = largest > 0 && largest * last_digit < 1 &&
                          std::ranges::all_of(
                              values, [](double value) { return value == std::trunc(value); }) &&
                          values.size() > 1;
  return accuracy;
}

}  // namespace

bool is_one_field(const std::vector<double>& columns) {
  return columns.size() > most_quantities &&
         std::ranges::adjacent_find(columns, [](double a, double b) {
           return std::min(a, b) > 0 && std::max(a, b) > jump_between_quantities * std::min(a, b);
         }) == columns.end();
}

Agreements judge_table(const std::string& name, const Array& got, const Array& expected,
                       const Accuracy& accuracy, std::optional<int> digits) {
  const Shape& shape = expected.spec().shape;
  std::vector<double> sizes;
  for (std::int64_t column = 0; shape.size() == 2 && got.spec().shape == shape && column < shape[1];
       ++column)
    sizes.push_back(largest_finite(real_parts(column_of(expected, column)).values<const double>()));
  const auto as_a_whole = [&] {
    return judge_array(name, in_memory(name, got), in_memory(name, expected),
                       as_printed(accuracy, got, expected, digits));
  };
  if (sizes.size() < 2 || is_one_field(sizes)) return {as_a_whole()};

  Agreements columns;
  for (std::int64_t column = 0; column < shape[1]; ++column) {
    const Array ours = column_of(got, column);
    const Array theirs = column_of(expected, column);
    Accuracy own = as_printed(accuracy, ours, theirs, digits);
    if (own.measured)
      own.measured->at = [&](std::int64_t row) {
        return accuracy.measured->at(row * shape[1] + column);
      };
    columns.push_back(judge_array(
        fmt::format("{}[:, {}]", name, column), in_memory(name, ours), in_memory(name, theirs), own,
        [&](std::int64_t row) { return fmt::format("{}[{}, {}]", name, row, column); }));
  }
  columns = summarise(name, std::move(columns));
  // A transposed matrix, or a wrong boundary, shows only in the whole.
  if (columns.front().check.failed()) {
    const Agreement whole = as_a_whole();
    if (whole.diagnosis.size() > 1 && columns.size() > 1) {
      columns.resize(1);
      columns.front().diagnosis = whole.diagnosis;
    }
    columns.front().picture = whole.picture;
  }
  return columns;
}

Agreements summarise(const std::string& name, Agreements parts) {
  if (parts.empty()) return {{{.name = name, .error = 0, .passed = true, .reason = "every word"}}};
  std::int64_t real_values = 0;
  for (const Agreement& part : parts) real_values += part.real_values;
  std::ranges::stable_sort(parts, std::greater(), [](const Agreement& part) {
    return std::tuple(strain(part.check).first, !part.check.detail.empty(),
                      strain(part.check).second, part.check.kind);
  });
  const std::size_t open =
      std::ranges::count_if(parts, [](const Agreement& part) { return !part.check.passed; });
  parts.resize(std::clamp<std::size_t>(open, 1, most_reported));
  parts.front().real_values = real_values;
  parts.front().check.name = name;
  return parts;
}

}  // namespace reprise::harness
