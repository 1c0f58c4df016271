#include "harness/core/agreement/rule.hpp"

#include <fmt/format.h>

#include <cmath>

namespace reprise::harness {
namespace {

// All counts are in unit roundoffs, of which one rounding step has two.
constexpr double floor_roundoffs = 20;
constexpr double spare_roundoffs = 8;
// Roundings add up as a random walk. A count that follows from the size is more often too high.
constexpr double deviations_of_stated = 8;
constexpr double deviations_of_likely = 3;
// If nothing is known of the work. FP64 has digits to spare.
constexpr double assumed_in_single = 1e4;
constexpr double assumed_in_double = 1e7;
constexpr double doubt_roundoffs_in_single = 800;
constexpr double doubt_roundoffs_in_double = 1e5;
// What another algorithm, such as a transform in place of a sum, may add.
constexpr double doubt_roundoffs_if_measured = 256;
constexpr double most_accumulated = 0.05;
constexpr double single_roundoffs = 64;
constexpr double scatters = 4;
constexpr double unpredictable_share = 0.1;
constexpr double numpy_rtol = 1e-7;
constexpr double count_limit = 0.25;
// Two printed numbers that are one unit apart must pass, whatever reading them did.
constexpr double printed_slack = 1 + 1e-6;

}  // namespace

Rule::Rule(const Accuracy& accuracy, const Variable& expected)
    : accuracy_(accuracy),
      roundoff_(roundoff_of(accuracy.precision)),
      cap_(accuracy.holds_counts && !accuracy.allowance.is_set() ? count_limit : INFINITY) {
  const Allowance& allowance = accuracy.allowance;
  if (allowance.tolerance) {
    of_largest_ = doubt_of_largest_ = *allowance.tolerance;
  } else if (allowance.is_set()) {
    relative_ = allowance.rtol.value_or(numpy_rtol);
    absolute_ = allowance.atol.value_or(0);
  }
  if (allowance.is_set() || roundoff_ == 0) return;

  // 16-bit arithmetic rounds its operands and results, and is taken to add in FP32.
  const double adding = std::min(roundoff_, roundoff_of(DType::f32));
  const bool is_double = roundoff_ == roundoff_of(DType::f64);
  const std::optional<double>& stated = accuracy.stated_operations;
  operations_ = stated.value_or(
      accuracy.likely_operations.value_or(is_double ? assumed_in_double : assumed_in_single));
  relative_ = spare_roundoffs * roundoff_ +
              std::sqrt(operations_) *
                  (stated ? deviations_of_stated * roundoff_ : deviations_of_likely * adding);
  of_largest_ = floor_roundoffs * roundoff_ / (roundoff_ > adding ? 2 : 1);
  of_typical_ = 1;
  absolute_ =
      printed_slack * expected.packing_step + (expected.spec.dtype == DType::f16 ? 0x1p-24 : 0);
  const double doubt_roundoffs = accuracy.measured ? doubt_roundoffs_if_measured
                                 : is_double       ? doubt_roundoffs_in_double
                                                   : doubt_roundoffs_in_single;
  doubt_of_largest_ = std::max(stated ? relative_ : 0, adding * doubt_roundoffs);
  if (accuracy.may_be_single) doubt_of_largest_ += single_roundoffs * roundoff_of(DType::f32);
}

Limits Rule::at(const Scale& scale, std::int64_t position, double value) const {
  const double size = std::abs(value);
  if (!std::isfinite(size)) return {};
  Limits limits{least_at(scale, size)};
  if (accuracy_.allowance.is_set() || roundoff_ == 0) {
    limits.pass = std::max(limits.pass, of_largest_ * size);
    // In text, the last digit stands in for an rtol that is left out.
    if (accuracy_.allowance.atol && !accuracy_.allowance.rtol)
      limits.pass = std::max(limits.pass, printed_slack * accuracy_.printed.at(size));
    limits.doubt = std::max(limits.pass, doubt_of_largest_ * scale.doubtful);
    return limits;
  }
  const double own = std::max(size, scale.typical);
  const double printed = printed_slack * accuracy_.printed.at(size);
  if (accuracy_.measured) allow_for_response(limits, scale, own, accuracy_.measured->at(position));
  limits.doubt = std::min(
      cap_, (accuracy_.likely_operations ? 2 : 1) * limits.pass +
                (of_largest_ + doubt_of_largest_) * scale.doubtful - of_largest_ * scale.largest +
                std::max(printed, printed_slack * accuracy_.printed_by_port.at(size)));
  limits.pass = std::min(cap_, limits.pass + printed);
  if (accuracy_.likely_operations)
    limits.accumulated =
        std::min(cap_, limits.doubt + std::min(most_accumulated, operations_ * roundoff_) * own);
  return limits;
}

// An output that is all noise, such as a residual, is predictable: its limit is small beside the
// inputs.
void Rule::allow_for_response(Limits& limits, const Scale& scale, double own,
                              Response response) const {
  const double spread =
      relative_ * std::max(0.0, response.gain - own) + scatters * response.scatter;
  const double above_noise =
      std::min(1e4 * roundoff_, 1e-2) * std::max(accuracy_.measured->largest_input, scale.largest);
  limits.is_predictable = spread <= std::max(unpredictable_share * own, above_noise);
  limits.pass += limits.is_predictable ? spread : std::min(30 * spread, 4 * scale.doubtful);
}

std::string Rule::reason() const {
  const Allowance& allowance = accuracy_.allowance;
  if (allowance.tolerance) return "as asked, in units of the largest expected value";
  if (allowance.is_set())
    return fmt::format("in units of the largest expected value; as asked, rtol {:g} and atol {:g}",
                       relative_, absolute_);
  if (roundoff_ == 0) return "every value";
  std::string text = fmt::format(
      "in units of the largest expected value: {:.2g} of that, plus {:.2g} of each element for "
      "{:g} "
      "roundings of {:.2g}",
      of_largest_, relative_, std::round(operations_), roundoff_);
  if (accuracy_.measured && accuracy_.measured->runs > 0)
    text += fmt::format(", and the spread of {} runs of the reference on inputs moved by rounding",
                        accuracy_.measured->runs);
  if (accuracy_.printed.digits > 0 || accuracy_.printed.step > 0)
    text += ", and the last printed digit";
  return text;
}

}  // namespace reprise::harness
