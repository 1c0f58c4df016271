// The parameters, which are also the keys of the published programs' input files.
#pragma once

#include "harness/core/workload/parameters.hpp"

namespace reprise::harness::gpe_adapter {

std::vector<Parameter> parameters();

// Resolves each parameter that --set left alone from the file `input`, if there is one. Throws
// InputError, also if the file lacks a key that the run needs.
void read_input_file(Parameters& parameters);

}  // namespace reprise::harness::gpe_adapter
