// A Google Benchmark program that takes its times from reprise, and writes a report beside its own.
#include <benchmark/benchmark.h>

#include <numeric>

#include "harness/core/core.hpp"

namespace {

reprise::Results results("sum");

void sum(benchmark::State& state) {
  const std::vector<double> tenths(state.range(), 0.1);
  double total = 0;
  const auto timing = reprise::time_cpu([&] { total = std::reduce(tenths.begin(), tenths.end()); });
  for ([[maybe_unused]] auto once : state) state.SetIterationTime(timing.seconds);
  results.add(std::to_string(state.range()), "reduce", timing,
              {reprise::agree(total, 0.1 * static_cast<double>(state.range()))});
}
BENCHMARK(sum)->Arg(1000)->Arg(100000)->UseManualTime()->Iterations(1);

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  return results.write("sum.json");
}
