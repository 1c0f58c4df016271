#include "harness/core/compare/results.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/compare/formats.hpp"
#include "harness/core/report/record_json.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/core/support/errors.hpp"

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

ResultFile recognise(const Json& json, Clock clock) {
  if (json.contains("schema")) return from_report(report_from(json));
  if (!json.contains("benchmarks") || !json["benchmarks"].is_array()) {
    throw InputError(
        "not a result of reprise, Google Benchmark or nvbench: it has no list of \"benchmarks\"");
  }
  return with_namesakes_numbered(json.contains("devices") ? from_nvbench(json)
                                                          : from_google_benchmark(json, clock));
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
  for (auto& [method, time] : measurement.times) {
    if (!std::isfinite(time.relative_error.value_or(0))) time.relative_error.reset();
  }
}

ResultFile interpret(const Path& path, const Json& json, Clock clock) {
  try {
    ResultFile file = recognise(json, clock);
    file.path = path;
    std::ranges::for_each(file.measurements, keep_positive_figures);
    return file;
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: not a result file that can be read: {}", path.string(), cause_of(error)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace

ResultFiles read_results(const std::vector<std::string>& places, Clock clock) {
  ResultFiles results;
  std::map<std::string, Path> by_digest;
  for (const Path& path : json_files_in(places)) {
    const std::string text = read_result_text(path);
    if (const auto [first, is_new] = by_digest.emplace(sha256(text), path); !is_new) {
      results.warnings.push_back(fmt::format("{} is a copy of {}, and is counted once",
                                             path.string(), first->second.string()));
      continue;
    }
    results.files.push_back(interpret(path, parse_output(path, text), clock));
  }
  return results;
}

}  // namespace reprise::harness
