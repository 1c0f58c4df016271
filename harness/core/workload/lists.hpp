// Parameters that hold several numbers. Both functions throw InputError.
#pragma once

#include <string>
#include <vector>

#include "harness/core/workload/parameters.hpp"

namespace reprise::harness {

// "0.6,12", "0.6 12" or "[0.6; 12]", with each number from `min` to `max`.
std::vector<double> parse_reals(const std::string& name, const std::string& text, double min,
                                double max);

// The two or three sides of `dims`: "64,64" or "16x16x16".
std::vector<int> parse_sides(const std::string& dims, double max_sites);

}  // namespace reprise::harness
