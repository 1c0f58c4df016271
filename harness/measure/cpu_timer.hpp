// Times work on the host.
#pragma once

#include <functional>
#include <vector>

#include "harness/report/record.hpp"

namespace reprise::harness {

using Call = std::function<void()>;

// One thread, through Google Benchmark's runner. `before_sample` is not timed.
Timing time_on_one_core(const Call& call, const Call& before_sample);

// All copies at once, a thread each. A sample is the time for all of them over their number.
AllCores time_on_all_cores(const std::vector<Call>& copies, std::int64_t calls_per_sample);

}  // namespace reprise::harness
