// An input file of KEY = value lines, as programs in C and Fortran have them.
#pragma once

#include "harness/core/workload/parameters.hpp"

namespace reprise::harness {

// The values of those `keys` that it sets. No key may name a file. Throws InputError.
Values read_key_file(const std::string& path, std::vector<Parameter> keys);

}  // namespace reprise::harness
