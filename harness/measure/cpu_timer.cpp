#include "harness/measure/cpu_timer.hpp"

#include <benchmark/benchmark.h>

#include "harness/measure/sampling.hpp"

namespace reprise::harness {
namespace {

// A CPU time is compared with one that is many times shorter, so it gets a smaller budget.
constexpr SamplingLimits one_core_limits{.min_samples = 6, .min_seconds = 0.1, .wall_seconds = 0.5};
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

Timing time_program(const std::function<double()>& run) {
  Timing timing = sample_until_done(one_core_limits, run);
  timing.cpu = timing.median;
  timing.method = "wall clock of the whole command";
  return timing;
}

}  // namespace reprise::harness
