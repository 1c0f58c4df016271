#pragma once

#include "harness/runner/cases/workloads.hpp"

namespace reprise::harness {

// The whole program, with the arguments of Workloads. Returns the exit status.
int run_cli(int argc, char** argv, const std::vector<Path>& folders = {},
            const Workloads::Amend& amend = nullptr);

}  // namespace reprise::harness
