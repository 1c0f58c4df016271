#include "harness/core/agreement/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace reprise::harness {
namespace {

std::string_view element_bits(const Array& array, std::int64_t position) {
  const std::int64_t width = element_bytes(array.spec().dtype);
  return {array.data() + position * width, static_cast<std::size_t>(width)};
}

std::string element_text(const Array& array, std::int64_t position) {
  const DType dtype = array.spec().dtype;
  if (dtype == DType::i64) return fmt::to_string(array.values<std::int64_t>()[position]);
  if (dtype == DType::u64) return fmt::to_string(array.values<std::uint64_t>()[position]);
  const std::complex<double> value = array.at(position);
  if (is_complex(dtype)) return fmt::format("{}{:+}i", value.real(), value.imag());
  if (std::isnan(value.real())) return "NaN";
  return dtype == DType::f32 ? fmt::to_string(array.values<float>()[position])
                             : fmt::to_string(value.real());
}

std::string describe_element(const std::string& name, const Array& got, const Array& expected,
                             std::int64_t position) {
  return fmt::format("{}{} {}", name, got.spec().index_text(position),
                     describe_values(got, expected, position));
}

std::string describe_mismatch(const std::string& name, const Array& got, const Array& expected) {
  return fmt::format("{} is {}, expected {}", name, got.spec().text(), expected.spec().text());
}

}  // namespace

bool all_passed(const std::vector<Check>& checks) {
  return std::ranges::all_of(checks, &Check::passed);
}

bool any_failed(const std::vector<Check>& checks) {
  return std::ranges::any_of(checks, &Check::failed);
}

std::string describe_values(const Array& got, const Array& expected, std::int64_t position) {
  const bool poisoned =
      element_bits(got, position).find_first_not_of(static_cast<char>(poison_byte)) ==
      std::string_view::npos;
  return fmt::format("is {}{}, expected {}", element_text(got, position),
                     poisoned ? " (the poison: unwritten, or read from unwritten memory)" : "",
                     element_text(expected, position));
}

std::pair<int, double> strain(const Check& check) {
  return {check.passed      ? 0
          : check.undecided ? 1
                            : 2,
          check.limit > 0 ? check.error.value_or(0) / check.limit : 0};
}

Check check_exact(const std::string& name, Against against, const Array& got,
                  const Array& expected) {
  Check check{.name = name, .against = against, .kind = CheckKind::exact, .reason = "every bit"};
  if (got.spec() != expected.spec()) {
    check.detail = describe_mismatch(name, got, expected);
    return check;
  }
  check.passed = got.bytes() == expected.bytes();
  check.error = 0;
  if (check.passed) return check;

  const std::int64_t count = got.spec().count();
  for (std::int64_t i = 0; i < count; ++i) {
    if (element_bits(got, i) == element_bits(expected, i)) continue;
    if (++*check.error == 1) check.detail = describe_element(name, got, expected, i);
  }
  check.detail += fmt::format("; {} of {} elements differ, limit 0", *check.error, count);
  return check;
}

Check check_close(const std::string& name, Against against, const Array& got, const Array& expected,
                  const Tolerance& tolerance) {
  if (got.spec().shape != expected.spec().shape) {
    return check_bound(name, against, NAN, tolerance, describe_mismatch(name, got, expected));
  }
  const std::int64_t count = got.spec().count();
  double largest = 0;
  std::int64_t worst = 0;
  for (std::int64_t i = 0; i < count && !std::isnan(largest); ++i) {
    const double error = std::abs(got.at(i) - expected.at(i));
    if (error <= largest) continue;
    largest = error;
    worst = i;
  }
  return check_bound(name, against, largest, tolerance,
                     count == 0 ? "" : describe_element(name, got, expected, worst));
}

Check check_close(const std::string& name, Against against, const Array& got, double expected,
                  const Tolerance& tolerance) {
  return check_close(name, against, got, Array::of<double>({}, {expected}), tolerance);
}

Check check_bound(const std::string& name, Against against, double error,
                  const Tolerance& tolerance, const std::string& worst) {
  const double scaled = error == 0 ? 0 : error / tolerance.scale;
  Check check{.name = name,
              .against = against,
              .kind = CheckKind::tolerance,
              .limit = std::isfinite(tolerance.relative) ? tolerance.relative : 0,
              .passed = std::isfinite(tolerance.scale) && std::isfinite(tolerance.relative) &&
                        scaled <= tolerance.relative,
              .reason = tolerance.reason};
  if (std::isfinite(scaled)) check.error = scaled;
  if (!check.passed) {
    check.detail =
        fmt::format("{}; error {:.3g}, limit {:.3g}", worst, std::abs(scaled), check.limit);
    if (tolerance.scale != 1) check.detail += fmt::format(", in units of {:.6g}", tolerance.scale);
  }
  return check;
}

}  // namespace reprise::harness
