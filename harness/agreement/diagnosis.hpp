// What the pattern of a result's errors suggests.
#pragma once

#include <string>
#include <vector>

#include "harness/arrays/array.hpp"

namespace reprise::harness {

// Sentences: where the errors lie, and then each usual cause that fits. None if the arrays agree to
// a few roundings of `precision`. They have one shape.
std::vector<std::string> diagnose(const std::string& name, const Array& got, const Array& expected,
                                  DType precision);

}  // namespace reprise::harness
