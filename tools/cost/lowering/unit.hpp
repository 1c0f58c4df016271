// One parsed .cu file: its kernels, and the errors that the compiler found.
#pragma once

#include "harness/workloads/kernel_cost/source.hpp"

namespace reprise::harness::cost_tool {

using namespace kernel_cost_adapter;

// Throws InputError if libclang cannot parse the file at all.
LoweredSource lower_unit(const SourceRequest& request);

// As from_lines reads it.
std::string to_lines(const LoweredSource& source);

}  // namespace reprise::harness::cost_tool
