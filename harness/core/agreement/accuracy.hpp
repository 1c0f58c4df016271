// What is known of how close two results ought to be.
#pragma once

#include <functional>
#include <optional>

#include "harness/core/arrays/dtype.hpp"
#include "harness/core/support/printed.hpp"

namespace reprise::harness {

// A limit that the user set. It stands in place of all that would be derived.
struct Allowance {
  std::optional<double> tolerance;  // Relative to the variable's or the column's largest value.
  std::optional<double> rtol;       // These two as in numpy.testing.assert_allclose.
  std::optional<double> atol;

  bool is_set() const { return tolerance || rtol || atol; }
};

// How one element of the reference's output answers when the inputs are moved a little.
struct Response {
  double gain = 0;     // Its change for a relative change of 1, were it linear.
  double scatter = 0;  // The part that is not linear: the reference's own rounding, or a jump.
};

struct Measured {
  std::function<Response(std::int64_t position)> at;
  int runs = 0;
  double largest_input = 0;
};

struct Accuracy {
  DType precision = DType::f64;  // An integer type asks for equality.
  Allowance allowance;
  // The roundings that lead to one element, as the user states them or as the problem's size
  // suggests.
  std::optional<double> stated_operations;
  std::optional<double> likely_operations;
  std::optional<Measured> measured;

  // For numbers that went through text.
  Resolution printed;
  Resolution printed_by_port;
  bool holds_counts = false;
  bool may_be_single = false;  // Nothing says whether they were computed in FP32 or FP64.
};

}  // namespace reprise::harness
