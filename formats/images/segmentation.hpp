// From an image's real values to a byte for each voxel.
#pragma once

#include <set>

#include "harness/core/arrays/array.hpp"

namespace reprise::harness {

// How many of the rising thresholds each value reaches. Throws InputError, with the file's name, if
// all values lie to one side of them.
Array by_threshold(const Array& values, const std::vector<double>& thresholds,
                   const std::string& name);

// It stops once it has more than `most`.
std::set<double> distinct_values(const Array& values, std::size_t most);

// Each value's place among the rising labels.
Array indices_in(const std::vector<double>& labels, const Array& values);

}  // namespace reprise::harness
