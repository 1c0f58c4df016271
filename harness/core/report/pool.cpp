#include "harness/core/report/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "harness/core/measure/sampling.hpp"
#include "harness/core/report/conclude.hpp"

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

// A few processes can agree by luck, so the interval is never narrower than a typical one's own.
void pool_timings(Timing& pooled, const std::vector<const Timing*>& timings) {
  Samples medians;
  std::vector<double> lows;
  std::vector<double> highs;
  for (const Timing* timing : timings) {
    medians.add(timing->median);
    lows.push_back(timing->low);
    highs.push_back(timing->high);
  }
  const Timing across = medians.summary();
  pooled.median = across.median;
  pooled.low = std::min(across.low, median_of(lows));
  pooled.high = std::max(across.high, median_of(highs));
  pooled.noise = across.noise;
  pooled.samples = across.samples;
  pooled.method += fmt::format(", in {} process runs", timings.size());
}

RunRecord pool_runs(const std::vector<const RunRecord*>& runs) {
  RunRecord pooled = **std::ranges::max_element(runs, {}, gravity_of);
  pooled.speedup = {};
  if (!pooled.seconds) return pooled;
  std::vector<const Timing*> timings;
  std::vector<const Timing*> all_cores;
  std::vector<double> joules;
  for (const RunRecord* run : runs) {
    if (run->seconds) timings.push_back(&*run->seconds);
    if (run->all_cores) all_cores.push_back(&run->all_cores->seconds);
    if (run->energy.joules) joules.push_back(*run->energy.joules);
  }
  const double own_seconds = pooled.seconds->median;
  pool_timings(*pooled.seconds, timings);
  if (pooled.all_cores) pool_timings(pooled.all_cores->seconds, all_cores);
  if (pooled.energy.joules) pooled.energy.joules = median_of(joules);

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
  std::map<std::string, std::vector<const RunRecord*>> runs;
  for (const CaseRecord* record : records) {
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
