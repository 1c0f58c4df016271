#include "harness/core/report/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "harness/core/measure/sampling.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/report/ratios.hpp"

namespace reprise::harness {
namespace {

std::ptrdiff_t gravity(Status status) {
  constexpr std::array order{Status::skipped,      Status::pass,  Status::known_limit,
                             Status::inconclusive, Status::error, Status::fail};
  return std::ranges::find(order, status) - order.begin();
}

// Of runs with one status, one that was timed, and then the one nearest to a limit.
auto gravity_of(const RunRecord* run) {
  const Check* check = tightest_check(*run);
  const bool bounded = check != nullptr && check->limit > 0;
  return std::tuple(gravity(run->status), run->seconds.has_value(),
                    bounded ? check->error.value_or(0) / check->limit : 0);
}

struct Bracketed {
  double value = 0;
  double low = 0;
  double high = 0;
};

// A few processes can agree by luck, so the interval is never narrower than a typical one's own.
Timing across_processes(const std::vector<Bracketed>& figures) {
  Samples values;
  std::vector<double> lows;
  std::vector<double> highs;
  for (const auto& [value, low, high] : figures) {
    values.add(value);
    lows.push_back(low);
    highs.push_back(high);
  }
  Timing across = values.summary();
  across.low = std::min(across.low, median_of(lows));
  across.high = std::max(across.high, median_of(highs));
  return across;
}

void pool_timings(Timing& pooled, const std::vector<const Timing*>& timings) {
  std::vector<Bracketed> medians;
  std::vector<double> cpu_seconds;
  for (const Timing* timing : timings) {
    medians.push_back({timing->median, timing->low, timing->high});
    cpu_seconds.push_back(timing->cpu);
  }
  pooled.cpu = median_of(cpu_seconds);
  const Timing across = across_processes(medians);
  pooled.median = across.median;
  pooled.low = across.low;
  pooled.high = across.high;
  pooled.noise = across.noise;
  pooled.samples = across.samples;
  pooled.method += fmt::format(", in {} process runs", timings.size());
}

using ProcessRuns = std::vector<const RunRecord*>;

void pool_seconds(RunRecord& pooled, const ProcessRuns& runs,
                  std::optional<double> RunRecord::* figure) {
  std::vector<double> values;
  for (const RunRecord* run : runs) {
    if (run->*figure) values.push_back(*(run->*figure));
  }
  if (!values.empty()) pooled.*figure = median_of(values);
}

// Copies and threads are two ways to measure, so only times of one way are pooled.
void pool_all_cores(AllCores& pooled, const ProcessRuns& runs) {
  std::vector<const Timing*> timings;
  for (const RunRecord* run : runs) {
    if (run->all_cores && run->all_cores->copies == pooled.copies)
      timings.push_back(&run->all_cores->seconds);
  }
  pool_timings(pooled.seconds, timings);
}

void pool_scopes(RunRecord& pooled, const ProcessRuns& runs) {
  std::map<std::string, std::vector<const Timing*>> timings;
  for (const RunRecord* run : runs) {
    for (const auto& [name, timing] : run->scopes) timings[name].push_back(&timing);
  }
  for (const auto& [name, found] : timings)
    pool_timings(pooled.scopes[name] = *found.front(), found);
}

// The kernels stay those of one repetition.
void pool_traces(RunRecord& pooled, const ProcessRuns& runs) {
  std::vector<const Trace*> traces;
  for (const RunRecord* run : runs) {
    if (!run->trace) continue;
    traces.push_back(&*run->trace);
    pooled.processor = run->processor;
  }
  if (traces.empty()) return;
  const auto middle = [&](const auto& figure) {
    std::vector<double> values(traces.size());
    std::ranges::transform(traces, values.begin(), figure);
    return median_of(values);
  };
  Trace& trace = pooled.trace.emplace(*traces.front());
  trace.busy_seconds = middle(&Trace::busy_seconds);
  trace.wall_seconds = middle(&Trace::wall_seconds);
  if (trace.traced_wall_seconds)
    trace.traced_wall_seconds =
        middle([](const Trace* one) { return one->traced_wall_seconds.value_or(0); });
}

// The repetitions whose records were whole may be the short ones, so they go too.
void drop_partial_traces(RunRecord& pooled, const ProcessRuns& runs) {
  for (const RunRecord* run : runs) {
    const auto cause = run->unmeasured.find("trace");
    const bool did_no_work = pooled.trace && run->seconds && !run->trace && is_a_process(*run);
    if (cause == run->unmeasured.end() && !did_no_work) continue;
    pooled.unmeasured["trace"] =
        cause == run->unmeasured.end() ? "it gives the GPU work in some runs only" : cause->second;
    if (run->processor == Processor::gpu) pooled.processor = Processor::gpu;
    pooled.trace.reset();
    std::erase_if(pooled.scopes, [](const auto& one) { return one.first != scope::printed; });
    pooled.energy = {.reason = pooled.unmeasured.at("trace")};
  }
}

void pool_energy(Energy& pooled, const ProcessRuns& runs) {
  std::vector<Bracketed> joules;
  for (const RunRecord* run : runs) {
    const Energy& energy = run->energy;
    if (const auto value = energy.joules)
      joules.push_back({*value, energy.low.value_or(*value), energy.high.value_or(*value)});
  }
  if (joules.size() == 1) return;
  const Timing across = across_processes(joules);
  pooled.joules = across.median;
  pooled.low = across.low;
  pooled.high = across.high;
}

// The thinnest coverage stands for all, and a corruption that any run missed was missed.
void pool_checking(RunRecord& pooled, const ProcessRuns& runs) {
  const auto thinness = [](const Compared& compared) {
    return std::pair(compared.catches, -compared.with_reference);
  };
  for (const RunRecord* run : runs) {
    if (run->compared &&
        (!pooled.compared || thinness(*run->compared) > thinness(*pooled.compared)))
      pooled.compared = run->compared;
    for (const auto& [name, caught] : run->corruptions)
      pooled.corruptions.emplace(name, true).first->second &= caught;
  }
}

RunRecord pool_runs(const ProcessRuns& runs) {
  RunRecord pooled = **std::ranges::max_element(runs, {}, gravity_of);
  pool_checking(pooled, runs);
  if (!pooled.seconds) return pooled;
  std::vector<const Timing*> timings;
  for (const RunRecord* run : runs) {
    if (run->seconds) timings.push_back(&*run->seconds);
  }
  const double own_seconds = pooled.seconds->median;
  pool_timings(*pooled.seconds, timings);
  pool_seconds(pooled, runs, &RunRecord::end_to_end_seconds);
  pool_seconds(pooled, runs, &RunRecord::setup_seconds);
  pool_scopes(pooled, runs);
  pool_traces(pooled, runs);
  drop_partial_traces(pooled, runs);
  if (pooled.all_cores) pool_all_cores(*pooled.all_cores, runs);
  if (pooled.energy.joules) pool_energy(pooled.energy, runs);

  const Timing& seconds = *pooled.seconds;
  if (pooled.throughput) pooled.throughput->value *= own_seconds / seconds.median;
  if (pooled.ceiling) {
    const double floor_seconds = pooled.ceiling->value * own_seconds;
    pooled.ceiling_share = pooled.ceiling->value = floor_seconds / seconds.median;
    pooled.ceiling->low = floor_seconds / seconds.high;
    pooled.ceiling->high = floor_seconds / seconds.low;
  }
  return pooled;
}

CaseRecord pool_case(const std::vector<const CaseRecord*>& records) {
  if (records.size() == 1) return *records.front();
  CaseRecord pooled = **std::ranges::max_element(
      records, {}, [](const CaseRecord* record) { return gravity(record->status); });
  std::vector<std::string> impls;
  std::map<std::string, ProcessRuns> runs;
  for (const CaseRecord* record : records) {
    if (record->checked && pooled.checked.value_or(whole_case) == whole_case)
      pooled.checked = record->checked;
    if (pooled.timed_apart.empty()) pooled.timed_apart = record->timed_apart;
    for (const RunRecord& run : record->runs) {
      if (!runs.contains(run.impl)) impls.push_back(run.impl);
      runs[run.impl].push_back(&run);
    }
  }
  pooled.runs.clear();
  for (const std::string& impl : impls) pooled.runs.push_back(pool_runs(runs[impl]));
  conclude(pooled);
  return pooled;
}

}  // namespace

int repetitions_in(const std::vector<CaseRecord>& cases) {
  int last = 0;
  for (const CaseRecord& record : cases) last = std::max(last, record.repetition);
  return last + 1;
}

std::vector<CaseRecord> pool_repetitions(const std::vector<CaseRecord>& cases) {
  std::vector<std::vector<const CaseRecord*>> groups;
  std::map<std::string, std::size_t> positions;
  for (const CaseRecord& record : cases) {
    const auto [position, is_new] = positions.emplace(record.label(), groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(&record);
  }
  std::vector<CaseRecord> pooled(groups.size());
  std::ranges::transform(groups, pooled.begin(), pool_case);
  return pooled;
}

}  // namespace reprise::harness
