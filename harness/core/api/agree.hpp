// Whether a result agrees with the expected one, by the rule of docs/agreement.md.
#pragma once

#include <iosfwd>
#include <ranges>

#include "harness/core/agreement/check.hpp"

namespace reprise {

struct AgreementOptions {
  std::string name = "result";
  harness::Shape shape;  // In C order, so that a failure can be placed. Empty: a list.
  // Of the arithmetic. Empty: the coarser of the two types.
  std::optional<harness::DType> precision;
  std::optional<double> operations;  // The roundings that lead to one element, if that is known.
  // As in numpy.testing.assert_allclose. Either replaces the derived limits.
  std::optional<double> rtol;
  std::optional<double> atol;
};

struct Outcome {
  bool passed = false;
  bool undecided = false;  // It did not pass, but a right result could look the same.
  harness::Check check;
  std::vector<std::string> diagnosis;  // Where the errors lie, and their likely causes.
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

// Of host memory. Throws harness::InputError if `shape` does not fit the expected values, or
// a limit is negative or not finite.
Outcome agree(const harness::ArrayView& got, const harness::ArrayView& expected,
              const AgreementOptions& options = {});

// For a std::vector, std::array or std::span of integers, reals or complex numbers; or one number.
template <class Got, class Expected>
Outcome agree(const Got& got, const Expected& expected, const AgreementOptions& options = {}) {
  const auto view_of = []<class T>(const T& values) -> harness::ArrayView {
    if constexpr (std::ranges::contiguous_range<T>) {
      using Element = std::ranges::range_value_t<T>;
      return {{harness::dtype_of<Element>(), {std::ranges::ssize(values)}},
              const_cast<Element*>(std::ranges::data(values))};
    } else {
      return {{harness::dtype_of<T>(), {}}, const_cast<T*>(&values)};
    }
  };
  return agree(view_of(got), view_of(expected), options);
}

}  // namespace reprise
