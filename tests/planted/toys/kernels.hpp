// The GPU sides of the toy workloads. Defined only in a build with CUDA.
#pragma once

#include <memory>
#include <string>

#include "harness/core/workload/runner.hpp"

namespace reprise::harness {

std::unique_ptr<Runner> set_up_squares_on_gpu(const std::string& name, const Bindings& bindings);
std::unique_ptr<Runner> set_up_walk_on_gpu(std::int64_t steps, const Bindings& bindings);

}  // namespace reprise::harness
