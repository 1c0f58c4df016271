// What the pattern of a result's errors suggests.
#pragma once

#include <string>
#include <vector>

#include "harness/core/agreement/error_map.hpp"

namespace reprise::harness {

struct Diagnosis {
  std::vector<std::string> sentences;  // Where the errors lie, and then a usual cause that fits.
  std::string picture;
  bool is_systematic =
      false;  // The result follows from the expected one, as by a factor or a shift.
  bool is_flushed = false;
  bool looks_chaotic = false;
};

struct Grain {
  DType precision = DType::f64;
  double largest = 0;  // Of the real values that are expected.
  double blur = 0;     // A relative error beyond the precision's, such as that of printing.
};

// The two have one shape and one order.
Diagnosis diagnose(const std::string& name, const Variable& got, const Variable& expected,
                   const Grain& grain, const Limit& limit);
// Here a few roundings of `precision` are no error.
Diagnosis diagnose(const std::string& name, const Array& got, const Array& expected,
                   DType precision);

}  // namespace reprise::harness
