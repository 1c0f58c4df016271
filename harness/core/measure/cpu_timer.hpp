// Times work on the host.
#pragma once

#include <functional>
#include <vector>

#include "harness/core/measure/timing.hpp"

namespace reprise::harness {

using Call = std::function<void()>;

// One thread, in batches of 5 ms or more. `before_sample` is not timed.
Timing time_on_one_core(const Call& call, const Call& before_sample);

// Throws EnvironmentError if the processor has no counter that can be read.
Energy measure_cpu_energy(const Call& call, const Timing& resident);

// Another program, under the same stopping rule. `run` returns the time from its start to its exit.
Timing time_program(const std::function<double()>& run);

}  // namespace reprise::harness
