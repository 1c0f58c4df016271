#include "harness/core/report/report_file.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <ctime>

#include "harness/core/report/pool.hpp"
#include "harness/core/report/record_json.hpp"
#include "harness/core/support/build_info.hpp"
#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/host_facts.hpp"
#include "harness/core/support/json_output.hpp"
#include "harness/core/support/within.hpp"

namespace reprise::harness {
namespace {

// The fields that Google Benchmark's tools expect.
Json host_context() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  check_errno(gethostname(host.data(), host.size() - 1));
  const std::time_t seconds = std::time(nullptr);
  std::tm now{};
  localtime_r(&seconds, &now);
  std::string date = fmt::format("{:%FT%T%z}", now);
  std::vector<double> load(3);
  load.resize(std::max(0, getloadavg(load.data(), 3)));
  const CpuFacts cpu = cpu_facts();
  Json caches = Json::array();
  for (const auto& [type, level, bytes, sharing] : cpu.caches)
    caches.push_back({{"type", type}, {"level", level}, {"size", bytes}, {"num_sharing", sharing}});
  return {{"date", date.insert(date.size() - 2, ":")},
          {"host_name", host.data()},
          {"num_cpus", sysconf(_SC_NPROCESSORS_ONLN)},
          {"mhz_per_cpu", cpu.megahertz},
          {"cpu_scaling_enabled", cpu.is_scaled},
          {"caches", caches},
          {"load_avg", load},
          {"library_build_type", build_info().build_type == "release" ? "release" : "debug"}};
}

Json context(const Report& report) {
  const BuildInfo& build = build_info();
  Json json = host_context();
  json["executable"] = report.executable;
  json["command"] = report.command;
  json["version"] = build.version;
  json["commit"] = text_or_null(report.users_commit.value_or(build.commit));
  json["reprise_commit"] = text_or_null(build.commit);
  json["build_type"] = report.is_optimised ? build.build_type : "debug";
  json["compiler"] = build.compiler;
  json["reference_flags"] = build.reference_flags;
  json["toolkit"] = text_or_null(build.cuda_compiler);
  json["cuda_flags"] = text_or_null(build.cuda_flags);
  json.update(Json(report.machine));
  return json;
}

// One row a run. Other tools would read a failed run as a time of zero, so those are left out.
Json benchmark_rows(const std::vector<CaseRecord>& cases) {
  const int repetitions = repetitions_in(cases);
  std::map<std::string, std::size_t> families;
  Json rows = Json::array();
  for (const CaseRecord& record : cases) {
    for (const RunRecord& run : record.runs) {
      if (run.status != Status::pass || !run.seconds) continue;
      const std::string name = record.label() + "/" + run.impl;
      const Timing& timing = *run.seconds;
      rows.push_back({{"name", name},
                      {"family_index", families.emplace(name, families.size()).first->second},
                      {"per_family_instance_index", 0},
                      {"run_name", name},
                      {"run_type", "iteration"},
                      {"repetitions", repetitions},
                      {"repetition_index", record.repetition},
                      {"threads", 1},
                      {"iterations", std::ssize(timing.samples) * timing.calls_per_sample},
                      {"real_time", timing.median * 1e9},
                      {"cpu_time", timing.cpu * 1e9},
                      {"time_unit", "ns"}});
      if (timing.extrapolated_by) rows.back()["label"] = "extrapolated";
    }
  }
  return rows;
}

bool ends_an_object(const Path& path) {
  std::string end(2, '\0');
  open_input(path).seekg(-2, std::ios::end).read(end.data(), 2);
  return end.find('}') != std::string::npos;
}

}  // namespace

std::string format_report(const Report& report) {
  Json json{{"schema", report_schema},
            {"complete", !report.interrupted},
            {"interrupted", report.interrupted},
            {"context", context(report)},
            {"benchmarks", benchmark_rows(report.cases)},
            {"cases", report.cases}};
  if (report.shard) json["shard"] = *report.shard;
  return file_text(json);
}

std::string read_result_text(const Path& path) {
  constexpr double memory_per_byte = 6;  // The text, its tree and the records.
  const bool is_ours =
      start_of(path).find(report_schema) != std::string::npos && ends_an_object(path);
  const auto fits = static_cast<std::uintmax_t>(usable_memory_bytes() / memory_per_byte);
  return read_file(path, is_ours ? std::max(fits, max_report_bytes) : max_report_bytes);
}

Report read_report(const Path& path) {
  return report_in(path, parse_output(path, read_result_text(path)));
}

Report report_in(const Path& path, const Json& json) {
  return within(path, [&] { return report_from(json); });
}

}  // namespace reprise::harness
