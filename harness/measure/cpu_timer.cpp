#include "harness/measure/cpu_timer.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <future>
#include <latch>
#include <span>

#include "harness/measure/sampling.hpp"
#include "harness/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

// A CPU time is compared with one that is many times shorter, so it gets a smaller budget.
constexpr SamplingLimits one_core_limits{.min_samples = 6, .min_seconds = 0.1, .wall_seconds = 0.5};
constexpr SamplingLimits all_cores_limits{.min_samples = 6, .min_seconds = 0, .wall_seconds = 0.3};
constexpr double min_sample_seconds = 0.005;

struct Batch {
  std::int64_t calls = 0;
  double seconds_per_call = 0;
  double cpu_seconds_per_call = 0;
};

struct BatchCollector : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    const Run& run = runs.front();
    const auto calls = static_cast<double>(run.iterations);
    batch = {run.iterations, run.real_accumulated_time / calls, run.cpu_accumulated_time / calls};
  }
  Batch batch;
};

// With calls == 0, the library finds how many fill a sample.
Batch run_batch(const Call& call, std::int64_t calls) {
  benchmark::ClearRegisteredBenchmarks();
  auto* entry = benchmark::RegisterBenchmark("sample", [&](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) call();
  });
  entry->UseRealTime()->Repetitions(1);
  calls > 0 ? entry->Iterations(calls) : entry->MinTime(min_sample_seconds);
  BatchCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "sample");
  return collector.batch;
}

Timing sample_until_done(const SamplingLimits& limits, const std::function<double()>& sample) {
  Samples samples(limits);
  const Stopwatch wall;
  std::optional<std::string> stopped;
  while (!(stopped = samples.reason_to_stop(wall.seconds()))) samples.add(sample());
  Timing timing = samples.summary();
  timing.stopped = *stopped;
  return timing;
}

// From the first thread's start to the last one's end, which leaves out making the threads.
double run_together(const std::vector<Call>& copies, std::int64_t calls) {
  const Stopwatch clock;
  std::latch ready(std::ssize(copies));
  std::vector<std::future<std::pair<double, double>>> threads;
  threads.reserve(copies.size());
  for (const Call& copy : copies) {
    threads.push_back(std::async(std::launch::async, [&] {
      ready.arrive_and_wait();
      const double start = clock.seconds();
      for (std::int64_t call = 0; call < calls; ++call) copy();
      return std::pair(start, clock.seconds());
    }));
  }
  auto [first_start, last_end] = threads.front().get();
  for (auto& thread : std::span(threads).subspan(1)) {
    const auto [start, end] = thread.get();
    first_start = std::min(first_start, start);
    last_end = std::max(last_end, end);
  }
  return last_end - first_start;
}

}  // namespace

Timing time_on_one_core(const Call& call, const Call& before_sample) {
  Batch batch;
  std::vector<double> cpu_seconds;
  Timing timing = sample_until_done(one_core_limits, [&] {
    before_sample();
    batch = run_batch(call, batch.calls);
    cpu_seconds.push_back(batch.cpu_seconds_per_call);
    return batch.seconds_per_call;
  });
  timing.cpu = median_of(cpu_seconds);
  timing.calls_per_sample = batch.calls;
  timing.method = "host clock, warm cache";
  return timing;
}

AllCores time_on_all_cores(const std::vector<Call>& copies, std::int64_t calls_per_sample) {
  const auto calls = static_cast<double>(calls_per_sample * std::ssize(copies));
  Timing timing = sample_until_done(all_cores_limits,
                                    [&] { return run_together(copies, calls_per_sample) / calls; });
  timing.calls_per_sample = calls_per_sample;
  timing.method = "host clock, warm cache, one copy a core";
  return {static_cast<int>(copies.size()), timing};
}

}  // namespace reprise::harness
