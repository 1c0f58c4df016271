// One parsed .cu file: its kernels, and the errors that the compiler found.
#pragma once

#include "harness/workloads/kernel_cost/source.hpp"

namespace reprise::harness::front {

// Throws InputError if libclang cannot parse the file at all.
LoweredSource lower_unit(const SourceRequest& request);

}  // namespace reprise::harness::front
