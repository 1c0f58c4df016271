#pragma once

#include "harness/workload/workload.hpp"

namespace reprise::harness {

// The whole program, for any set of workloads. Returns the exit status.
int run_cli(int argc, char** argv, const Workloads& workloads);

}  // namespace reprise::harness
