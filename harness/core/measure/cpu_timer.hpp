// Times work on the host.
#pragma once

#include <functional>
#include <vector>

#include "harness/core/measure/sampling.hpp"

namespace reprise::harness {

// A CPU time is compared with one that is many times shorter, so it gets a smaller budget.
inline constexpr SamplingLimits host_limits{
    .min_samples = 6, .min_seconds = 0.05, .narrow_share = 0.05, .wall_seconds = 0.4};
// For the user's code in a repeated run, where the turns give the interval.
inline constexpr SamplingLimits host_limits_in_a_turn{.min_samples = 3,
                                                      .least_samples = 1,
                                                      .min_seconds = 0.02,
                                                      .narrow_share = 0.05,
                                                      .wall_seconds = 0.2};

using Call = std::function<void()>;

// In batches of 5 ms or more. `before_sample` is not timed.
Timing time_on_host(const Call& call, const Call& before_sample,
                    const SamplingLimits& limits = host_limits);

// The same with one call a sample, for a call that spoils its own input.
Timing time_single_calls(const Call& call, const Call& before_each);
// What an empty call seems to take, in batches of that size.
double seconds_of_no_work(std::int64_t calls_per_sample);

// Throws EnvironmentError if the processor has no counter that can be read.
Energy measure_cpu_energy(const Call& call, const Timing& resident);

}  // namespace reprise::harness
