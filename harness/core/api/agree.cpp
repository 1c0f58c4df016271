#include "harness/core/api/agree.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "harness/core/agreement/array_check.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise {
namespace {

harness::Variable variable_over(harness::ArrayView view, const harness::Shape& shape) {
  using namespace harness;
  if (!shape.empty() && ArraySpec{view.spec.dtype, shape}.count() == view.spec.count())
    view.spec.shape = shape;
  return {.spec = view.spec, .read = [view](std::int64_t first, std::int64_t count) {
            const DType dtype = view.spec.dtype;
            return Array::copy_of(
                {{dtype, {count}}, static_cast<char*>(view.data) + first * element_bytes(dtype)});
          }};
}

}  // namespace

Outcome agree(const harness::ArrayView& got, const harness::ArrayView& expected,
              const AgreementOptions& options) {
  using namespace harness;
  for (const std::optional<double>& given : {options.rtol, options.atol, options.operations}) {
    if (given && !(std::isfinite(*given) && *given >= 0))
      throw InputError("rtol, atol and operations must be finite, and not negative");
  }
  const Variable wanted = variable_over(expected, options.shape);
  if (!options.shape.empty() && wanted.spec.shape != options.shape)
    throw InputError(
        fmt::format("the shape of {} does not fit {} values", options.name, expected.spec.count()));
  const DType coarser = roundoff_of(got.spec.dtype) > roundoff_of(expected.spec.dtype)
                            ? got.spec.dtype
                            : expected.spec.dtype;
  Agreement found = judge_array(
      options.name, variable_over(got, options.shape), wanted,
      {.precision = is_integer(expected.spec.dtype) ? expected.spec.dtype
                                                    : options.precision.value_or(coarser),
       .allowance = {.rtol = options.rtol, .atol = options.atol},
       .stated_operations = options.operations});
  if (found.check.passed && found.real_values == 0)
    found = undecided(options.name,
                      options.name + " holds nothing but NaN and fill values, or is empty");
  if (found.check.passed && got.data == expected.data)
    found = undecided(options.name, options.name + " is compared with itself");
  // The rule names the options as the command line has them.
  for (const char* option : {"rtol", "atol", "precision"})
    boost::replace_all(found.check.detail, fmt::format("--{}", option),
                       fmt::format("`{}`", option));
  return {found.check.passed, found.check.undecided, found.check, found.diagnosis};
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  out << outcome.check.name
      << (outcome.passed      ? " agrees"
          : outcome.undecided ? " is undecided"
                              : " differs");
  if (!outcome.check.detail.empty()) out << ": " << outcome.check.detail;
  for (const std::string& sentence : outcome.diagnosis) out << "\n" << sentence;
  return out;
}

}  // namespace reprise
