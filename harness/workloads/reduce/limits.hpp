// How far each variant may be from the true sum, and when it may overflow. Both follow from the
// variant's arithmetic and the input, never from its result.
#pragma once

#include <string>
#include <vector>

#include "harness/core/agreement/check.hpp"
#include "harness/workloads/reduce/setup.hpp"

namespace reprise::harness::reduce_adapter {

class Arithmetic {
 public:
  Arithmetic(Variant variant, const reduce::Design& design, const ArraySpec& input);

  // The largest error of any input, in units of sum |x|.
  double worst_case() const;
  Tolerance tolerance(const Facts& facts) const;

  // The limit that this input may reach, or an empty string if it cannot overflow.
  std::string overflow(const Facts& facts) const;

 private:
  // On its way to the result, a value passes through `depth` roundings of relative size `unit`.
  struct Rounding {
    double depth = 0;
    double unit = 0;
  };
  // The narrowest type that holds a partial sum, and how many values that sum covers.
  struct Narrowest {
    DType dtype = DType::f64;
    double span = 0;
  };

  std::vector<Rounding> roundings_;
  Narrowest narrowest_;
};

// For any order of additions. Without a declared precision it is the input's, except that 16-bit
// values are added in FP32.
Tolerance port_tolerance(const Facts& facts, std::optional<DType> declared);

// The compensated sum against the exact one.
Tolerance reference_tolerance(const Facts& facts);

}  // namespace reprise::harness::reduce_adapter
