// The process that touches the GPU. It reads one job from standard input.
#pragma once

#include "harness/runner/cases/workloads.hpp"

namespace reprise::harness {

void serve_one_job(const Workloads& workloads);

}  // namespace reprise::harness
