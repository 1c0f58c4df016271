#pragma once

#include "harness/core/measure/cpu_timer.hpp"

namespace reprise::harness {

// One copy of the call on each core. A sample is the time for all of them over their number.
// The copies are forked processes: as threads they would queue for a library's locks, and so
// flatter the GPU. Only a worker may call this, as a fork copies none of a user's threads.
AllCores time_on_all_cores(const Call& call, int cores, std::int64_t calls_per_sample);

}  // namespace reprise::harness
