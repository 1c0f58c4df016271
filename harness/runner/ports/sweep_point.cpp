#include "harness/runner/ports/sweep_point.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/core/report/study_run.hpp"
#include "harness/core/support/json.hpp"

namespace reprise::harness {
namespace {

// A setting of a sweep is a number if it looks like one.
Value value_of(const std::string& text) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.is_boolean() ? Value(json.get<bool>()) : Value(text);
}

// Over the largest value. Values that the reference lacks are passed over. NaN if there is no such
// figure, and empty if both have nothing but zeros.
std::optional<double> relative_error(const Array& got, const Array& expected) {
  if (got.spec().shape != expected.spec().shape) return NAN;
  constexpr std::int64_t block = 4096;
  std::vector<std::complex<double>> gots(block);
  std::vector<std::complex<double>> wanted(block);
  double largest = 0;
  double difference = 0;
  for (std::int64_t first = 0; first < expected.spec().count(); first += block) {
    const std::int64_t count = std::min(block, expected.spec().count() - first);
    got.widen_into(first, std::span(gots).first(count));
    expected.widen_into(first, std::span(wanted).first(count));
    for (std::int64_t i = 0; i < count; ++i) {
      const auto size = [](std::complex<double> z) {
        return z.imag() == 0 ? std::abs(z.real()) : std::abs(z);
      };
      if (!std::isfinite(size(wanted[i]))) continue;
      if (!std::isfinite(size(gots[i]))) return NAN;
      largest = std::max(largest, size(wanted[i]));
      difference = std::max(difference, size(gots[i] - wanted[i]));
    }
  }
  return difference == 0 && largest == 0 ? std::nullopt : std::optional(difference / largest);
}

}  // namespace

Values values_for(const Port& port, Values parameters) {
  for (const auto& [key, text] : port.swept) parameters[key] = value_of(text);
  return parameters;
}

void observe_error(const Porting& porting, const Pairing& seen, Verdict& verdict) {
  std::optional<double> worst;
  for (const auto& [name, expected] : seen.expected) {
    if (porting.layout_of(name).format == FileFormat::verbatim || porting.estimate(name) != nullptr)
      continue;
    const std::optional<double> error = relative_error(seen.outputs.at(name), expected);
    if (!error) continue;
    if (!std::isfinite(*error)) return;
    worst = std::max(worst.value_or(0), *error);
  }
  if (worst) verdict.observables[error_percent] = {100 * *worst};
}

Verdict verdict_on_a_point(const Porting& porting, const Pairing& seen) {
  Verdict verdict;
  observe_error(porting, seen, verdict);
  verdict.known_limit =
      verdict.observables.empty()
          ? "its result at this point of the sweep is empty, zero or not finite"
          : fmt::format("its error at this point of the sweep is {:.2g}",
                        verdict.observables.at(error_percent).value.value() / 100);
  return verdict;
}

}  // namespace reprise::harness
