#include "harness/report/report_file.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <sstream>

#include "harness/report/record_json.hpp"
#include "harness/support/build_info.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_report_bytes = 256 << 20;

// Written by the library itself, so that it has what that version's tools expect.
Json google_benchmark_context() {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.ReportContext(benchmark::BenchmarkReporter::Context());
  reporter.Finalize();
  return Json::parse(text.str()).at("context");
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json context(const Report& report) {
  const BuildInfo& build = build_info();
  Json json = google_benchmark_context();
  json["executable"] = report.executable;
  json["command"] = report.command;
  json["version"] = build.version;
  json["commit"] = text_or_null(build.commit);
  json["build_type"] = build.build_type;
  json["compiler"] = build.compiler;
  json["reference_flags"] = build.reference_flags;
  json["toolkit"] = text_or_null(build.cuda_compiler);
  json["cuda_flags"] = text_or_null(build.cuda_flags);
  json.update(Json(report.machine));
  return json;
}

// One row a run. Other tools would read a failed run as a time of zero, so those are left out.
Json benchmark_rows(const std::vector<CaseRecord>& cases) {
  Json rows = Json::array();
  for (const CaseRecord& record : cases) {
    for (const RunRecord& run : record.runs) {
      if (run.status != Status::pass || !run.seconds) continue;
      const std::string name = fmt::format("{}/{}/{}", record.workload, record.name, run.impl);
      const Timing& timing = *run.seconds;
      rows.push_back({{"name", name},
                      {"family_index", rows.size()},
                      {"per_family_instance_index", 0},
                      {"run_name", name},
                      {"run_type", "iteration"},
                      {"repetitions", 1},
                      {"repetition_index", 0},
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

}  // namespace

std::string format_report(const Report& report) {
  const Json json{{"schema", report_schema},
                  {"complete", !report.interrupted},
                  {"interrupted", report.interrupted},
                  {"context", context(report)},
                  {"benchmarks", benchmark_rows(report.cases)},
                  {"cases", report.cases}};
  return to_text(json, 1) + "\n";
}

Report read_report(const Path& path) {
  const Json json = read_json(path, max_report_bytes);
  try {
    if (!json.is_object() || !json.contains("schema")) throw InputError("it has no \"schema\"");
    if (json["schema"] != report_schema) {
      throw InputError(fmt::format("its schema is {}", to_text(json["schema"])));
    }
    const Json& context = json.at("context");
    return {.machine = context.get<Machine>(),
            .executable = context.at("executable"),
            .command = context.at("command"),
            .interrupted = json.at("interrupted").get<std::optional<std::string>>(),
            .cases = json.at("cases").get<std::vector<CaseRecord>>()};
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{}: not a {} file: {}", path.string(), report_schema, error.what()));
  }
}

}  // namespace reprise::harness
