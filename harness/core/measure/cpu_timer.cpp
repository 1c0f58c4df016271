#include "harness/core/measure/cpu_timer.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "harness/core/measure/rapl.hpp"
#include "harness/core/measure/sampling.hpp"
#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

constexpr double min_sample_seconds = 0.005;

struct Batch {
  std::int64_t calls = 0;
  double seconds_per_call = 0;
  double cpu_seconds_per_call = 0;
};

double thread_seconds() {
  timespec now{};
  check_errno(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now));
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

Batch run_calls(const Call& call, std::int64_t calls) {
  const double cpu_before = thread_seconds();
  const Stopwatch clock;
  for (std::int64_t done = 0; done < calls; ++done) call();
  const double seconds = clock.seconds();
  const auto count = static_cast<double>(calls);
  return {calls, seconds / count, (thread_seconds() - cpu_before) / count};
}

// The first batch that is long enough to be a sample.
Batch find_batch(const Call& call) {
  for (double calls = 1;;) {
    const Batch batch = run_calls(call, static_cast<std::int64_t>(calls));
    const double share = batch.seconds_per_call * calls / min_sample_seconds;
    if (share >= 1) return batch;
    // It aims past the mark, so that noise does not leave the next batch just short.
    calls = std::ceil(calls * std::min(10.0, 1.4 / share));
  }
}

// With calls == 0, it finds how many fill a sample.
Timing time_batches(const Call& call, const Call& before_sample, std::int64_t calls,
                    const SamplingLimits& limits) {
  Batch batch{calls};
  std::vector<double> cpu_seconds;
  Timing timing = sample_until_done(limits, [&] {
    before_sample();
    batch = batch.calls == 0 ? find_batch(call) : run_calls(call, batch.calls);
    cpu_seconds.push_back(batch.cpu_seconds_per_call);
    return batch.seconds_per_call;
  });
  timing.cpu = median_of(cpu_seconds);
  timing.calls_per_sample = batch.calls;
  timing.method = "host clock, warm cache";
  return timing;
}

}  // namespace

Timing time_on_host(const Call& call, const Call& before_sample, const SamplingLimits& limits) {
  return time_batches(call, before_sample, 0, limits);
}

Timing time_single_calls(const Call& call, const Call& before_each) {
  return time_batches(call, before_each, 1, host_limits);
}

double seconds_of_no_work(std::int64_t calls_per_sample) {
  const Call nothing = [] {};
  // Through a pointer that the compiler cannot follow, as it cannot follow the user's.
  const Call* const volatile unknown = &nothing;
  std::vector<double> seconds(5);
  for (double& each : seconds) each = run_calls(*unknown, calls_per_sample).seconds_per_call;
  return median_of(seconds);
}

Energy measure_cpu_energy(const Call& call, const Timing& resident) {
  const auto batch = [&] {
    for (std::int64_t done = 0; done < resident.calls_per_sample; ++done) call();
    return resident.calls_per_sample;
  };
  return measure_energy(open_rapl(), batch, energy_window(resident));
}

}  // namespace reprise::harness
