// Times work on the host.
#pragma once

#include <functional>
#include <vector>

#include "harness/report/record.hpp"

namespace reprise::harness {

using Call = std::function<void()>;

// One thread, through Google Benchmark's runner. `before_sample` is not timed.
Timing time_on_one_core(const Call& call, const Call& before_sample);

// Another program, under the same stopping rule. `run` returns the time from its start to its exit.
Timing time_program(const std::function<double()>& run);

// One copy of the call on each core. A sample is the time for all of them over their number.
// The copies are forked processes: as threads they would queue for a library's locks, and so
// flatter the GPU.
AllCores time_on_all_cores(const Call& call, int cores, std::int64_t calls_per_sample);

}  // namespace reprise::harness
