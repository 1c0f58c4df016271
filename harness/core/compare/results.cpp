#include "harness/core/compare/results.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/compare/formats.hpp"
#include "harness/core/compare/result_sources.hpp"
#include "harness/core/report/record_json.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/within.hpp"

namespace reprise::harness {
namespace {

// A program can have two benchmarks of one name, and the second is no second process.
ResultFile with_namesakes_numbered(ResultFile file) {
  std::map<std::string, int> counts;
  for (Observation& measurement : file.measurements) {
    if (const int count = ++counts[measurement.benchmark]; count > 1)
      measurement.benchmark += fmt::format(" #{}", count);
  }
  return file;
}

ResultFile from_another_tool(const Json& json, Clock clock) {
  const auto has_list = [&](const char* key) { return json.contains(key) && json[key].is_array(); };
  if (has_list("benchmarks")) {
    if (json.contains("machine_info")) return from_pytest_benchmark(json);
    return json.contains("devices") ? from_nvbench(json) : from_google_benchmark(json, clock);
  }
  if (has_list("results")) return from_hyperfine(json, clock);
  if (json.contains("test-run"))
    throw InputError("Catch2 leaves the benchmarks out of its JSON: run it with `--reporter xml`");
  if (json.contains("group_id") || json.contains("iters") || json.contains("median_abs_dev"))
    throw InputError("this is a part of Criterion's results: give the folder, target/criterion");
  throw InputError(
      "not a result of reprise, Google Benchmark, nvbench, pytest-benchmark, hyperfine, Catch2 or "
      "Criterion: it has no list of \"benchmarks\" or \"results\"");
}

// Ratios are worked out from logarithms. A zero is a reading below the instrument's resolution.
void keep_positive_figures(Observation& measurement) {
  const auto is_zero = [&](double figure) {
    if (std::isfinite(figure) && figure >= 0) return figure == 0;
    throw InputError(fmt::format("{} has the impossible figure {}", measurement.benchmark, figure));
  };
  std::erase_if(measurement.times, [&](const auto& time) { return is_zero(time.second.seconds); });
  for (auto* figure : {&measurement.joules, &measurement.bytes}) {
    if (*figure && is_zero(**figure)) figure->reset();
  }
  const auto drop_unknown_error = [](Time& time) {
    if (!std::isfinite(time.relative_error.value_or(0))) time.relative_error.reset();
  };
  for (auto& [method, time] : measurement.times) drop_unknown_error(time);
  // A CPU time that was not asked for spoils nothing.
  std::optional<Time>& cpu = measurement.cpu_time;
  if (cpu && !(std::isfinite(cpu->seconds) && cpu->seconds > 0)) cpu.reset();
  if (cpu) drop_unknown_error(*cpu);
}

// Puts the path before whatever `read` objects to.
template <class Read>
ResultFile interpret(const Path& path, const Read& read) {
  return within(path, [&] {
    try {
      ResultFile file = read();
      if (!file.tool.empty()) file = with_namesakes_numbered(std::move(file));
      file.path = path;
      std::ranges::for_each(file.measurements, keep_positive_figures);
      return file;
    } catch (const Json::exception& error) {
      throw InputError("not a result file that can be read: " + cause_of(error));
    }
  });
}

// What a benchmark prints comes between cargo's messages.
std::vector<Json> messages_in(const Path& path, const std::string& text) {
  std::vector<Json> messages;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (has_cargo_messages(line)) messages.push_back(parse_output(path, line));
  }
  return messages;
}

ResultFile from_text(const Path& path, const std::string& text, Clock clock) {
  if (is_xml(text)) return interpret(path, [&] { return from_catch2(text); });
  if (has_cargo_messages(text)) {
    const std::vector<Json> messages = messages_in(path, text);
    return interpret(path, [&] { return from_criterion_messages(messages); });
  }
  const Json json = parse_output(path, text);
  return interpret(path, [&] {
    return json.contains("schema") ? from_report(report_from(json))
                                   : from_another_tool(json, clock);
  });
}

ResultFile from_criterion_folder(const ResultSource& source) {
  const auto json_in = [](const Path& file) { return parse_output(file, read_result_text(file)); };
  ResultFile file{.path = source.path, .tool = "Criterion"};
  for (const Path& part : source.parts) {
    const Json identity = json_in(part / "benchmark.json");
    const Json sample = json_in(part / "sample.json");
    const auto read = [&] {
      return ResultFile{.measurements = {from_criterion_files(identity, sample)}};
    };
    file.measurements.push_back(interpret(part, read).measurements.front());
  }
  return with_namesakes_numbered(std::move(file));
}

// A file's text. Of Criterion's folder, as much as tells it from another run's.
std::string text_of_source(const ResultSource& source) {
  if (source.parts.empty()) return read_result_text(source.path);
  std::string digests;
  for (const Path& part : source.parts) digests += sha256(read_result_text(part / "sample.json"));
  return digests;
}

}  // namespace

ResultFiles read_results(const std::vector<std::string>& places, Clock clock) {
  ResultFiles results;
  std::map<std::string, Path> by_digest;
  for (const ResultSource& source : result_sources_in(places)) {
    const Path& path = source.path;
    const std::string text = text_of_source(source);
    if (const auto [first, is_new] = by_digest.emplace(sha256(text), path); !is_new) {
      results.warnings.push_back(fmt::format("{} is a copy of {}, and is counted once",
                                             path.string(), first->second.string()));
      continue;
    }
    results.files.push_back(source.parts.empty() ? from_text(path, text, clock)
                                                 : from_criterion_folder(source));
    for (const std::string& warning : results.files.back().warnings) {
      if (std::ranges::count(results.warnings, warning) == 0) results.warnings.push_back(warning);
    }
  }
  return results;
}

}  // namespace reprise::harness
