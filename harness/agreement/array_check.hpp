// The check of an array of which nothing is known but its precision.
#pragma once

#include <optional>
#include <string>

#include "harness/agreement/check.hpp"

namespace reprise::harness {

struct Accuracy {
  DType precision = DType::f64;     // An integer type asks for equality.
  double operations = 1;            // Roundings that lead to one element.
  std::optional<int> digits;        // Significant ones, if the values went through text.
  std::optional<double> tolerance;  // In place of all those.
  bool is_table = false;  // Its columns are printed each to its own scale, and some may be counts.
};

// Errors are in units of the largest expected magnitude. NaN and infinities must match.
Check check_array(const std::string& name, const Array& got, const Array& expected,
                  const Accuracy& accuracy);

}  // namespace reprise::harness
