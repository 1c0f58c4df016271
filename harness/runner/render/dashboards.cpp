// The files of two dashboards: github-action-benchmark and Bencher.
#include <fmt/format.h>

#include "harness/core/report/figures.hpp"
#include "harness/core/support/json_output.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/summaries.hpp"

namespace reprise::harness::render {
namespace {

constexpr double nanoseconds = 1e9;

struct DashboardEntry {
  std::string name;
  BenchmarkSummary::Seconds time;
  const RunRecord* run = nullptr;  // If it is from one of our reports.
};

std::vector<DashboardEntry> entries_of(const std::vector<CaseRecord>& cases) {
  std::vector<DashboardEntry> entries;
  for (const CaseRecord& record : cases) {
    for (const RunRecord& run : record.runs) {
      if (run.status != Status::pass || !run.seconds) continue;
      entries.push_back({record.label() + "/" + run.impl,
                         {run.seconds->median, run.seconds->low, run.seconds->high},
                         &run});
    }
  }
  return entries;
}

std::vector<DashboardEntry> entries_of(const Summaries& summaries) {
  std::vector<DashboardEntry> entries;
  for (const BenchmarkSummary& summary : summaries) {
    if (summary.seconds) entries.push_back({summary.benchmark, *summary.seconds});
  }
  return entries;
}

std::string action_text(const std::vector<DashboardEntry>& entries) {
  Json rows = Json::array();
  for (const auto& [name, time, run] : entries) {
    Json row{{"name", name}, {"unit", "ns"}, {"value", time.value * nanoseconds}};
    if (time.low && time.high)
      row["range"] = fmt::format("+/- {:.4g}", (*time.high - *time.low) / 2 * nanoseconds);
    if (run != nullptr) {
      row["extra"] =
          run->seconds->method + (run->seconds->extrapolated_by ? ", extrapolated" : "") +
          (has_copies(*run) ? "; end to end " + quantity_text(run->end_to_end_seconds, "s") : "");
    }
    rows.push_back(std::move(row));
  }
  return file_text(rows);
}

std::string bencher_text(const std::vector<DashboardEntry>& entries) {
  Json benchmarks = Json::object();
  for (const auto& [name, time, run] : entries) {
    Json& measures = benchmarks[name];
    measures["latency"]["value"] = time.value * nanoseconds;
    if (time.low && time.high) {
      measures["latency"]["lower_value"] = *time.low * nanoseconds;
      measures["latency"]["upper_value"] = *time.high * nanoseconds;
    }
    if (run == nullptr) continue;
    if (has_copies(*run))
      measures["end-to-end-latency"]["value"] = *run->end_to_end_seconds * nanoseconds;
    if (run->energy.joules) measures["energy-joules"]["value"] = *run->energy.joules;
    if (run->peak_memory_bytes) measures["peak-memory-bytes"]["value"] = *run->peak_memory_bytes;
  }
  return file_text(benchmarks);
}

}  // namespace

std::string to_github_action_benchmark(const std::vector<CaseRecord>& cases) {
  return action_text(entries_of(cases));
}

std::string to_github_action_benchmark(const Summaries& summaries) {
  return action_text(entries_of(summaries));
}

std::string to_bencher(const std::vector<CaseRecord>& cases) {
  return bencher_text(entries_of(cases));
}

std::string to_bencher(const Summaries& summaries) {
  return bencher_text(entries_of(summaries));
}

}  // namespace reprise::harness::render
