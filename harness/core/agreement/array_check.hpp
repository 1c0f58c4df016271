// Judges every element of a result of which little is known but its precision.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/core/agreement/accuracy.hpp"
#include "harness/core/agreement/check.hpp"
#include "harness/core/arrays/variable.hpp"

namespace reprise::harness {

struct Agreement {
  Check check;  // Of the element that is nearest to its limit, or furthest past it.
  std::vector<std::string> diagnosis;
  std::string picture;           // A PNG file, if a field of two axes or more does not pass.
  std::int64_t real_values = 0;  // How many were compared, apart from NaN and fill values.
};

using Agreements = std::vector<Agreement>;

// Names an element by its position in C order, in place of its indices.
using Place = std::function<std::string(std::int64_t position)>;

// The two may differ in type and in order, and axes of length one do not count.
Agreement judge_array(const std::string& name, Variable got, Variable expected,
                      const Accuracy& accuracy, const Place& place = {});

// For what is missing or misshapen, and for what could not be compared.
Agreement mismatch(const std::string& name, const std::string& detail);
Agreement undecided(const std::string& name, const std::string& detail);

}  // namespace reprise::harness
