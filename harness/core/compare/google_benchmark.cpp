// A file is one process. Its repetitions share that process's luck, so they become one figure.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <regex>
#include <set>

#include "harness/core/compare/formats.hpp"
#include "harness/core/compare/ratio_test.hpp"
#include "harness/core/measure/sampling.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

// The standard error of a median, over that of a mean.
const double median_inefficiency = std::sqrt(std::numbers::pi / 2);
constexpr double page_bytes = 4096;

struct Rows {
  Observation measurement;
  std::vector<double> repetitions;
  std::map<std::string, double> aggregates;
  double repetitions_stated = 0;
  int threads = 1;
};

struct RowName {
  std::string benchmark;
  std::string aggregate;  // Empty for a repetition.
};

// Files from 2018 mark an aggregate by a suffix alone, which a benchmark's own name may have too.
RowName name_of_row(const Json& row, const std::set<std::string>& names) {
  const std::string name = row.at("name");
  if (row.value("run_type", "") == "iteration") return {name};
  const std::size_t cut = name.rfind('_');
  if (cut == std::string::npos) return {name};
  const RowName split{name.substr(0, cut), name.substr(cut + 1)};
  if (row.contains("run_type")) {
    return {row.value("run_name", split.benchmark), row.value("aggregate_name", split.aggregate)};
  }
  const std::set<std::string> suffixes{"mean", "median", "stddev"};
  const bool summarised =
      names.contains(split.benchmark + "_mean") && names.contains(split.benchmark + "_stddev");
  return summarised && suffixes.contains(split.aggregate) ? split : RowName{name};
}

double seconds_of(const Json& row, Clock clock) {
  const auto unit =
      index_of_name("time unit", row.value("time_unit", "ns"), {"s", "ms", "us", "ns"});
  const Json& time = row.at(clock == Clock::real ? "real_time" : "cpu_time");
  return time.is_null() ? NAN : time.get<double>() / std::pow(1000, unit);
}

void add_row(Rows& rows, const Json& row, const std::string& aggregate, Clock clock) {
  Observation& measurement = rows.measurement;
  if (row.value("error_occurred", false)) {
    measurement.state = Observation::State::failed;
    measurement.reason = row.value("error_message", "");
  } else if (row.value("skipped", false)) {
    if (measurement.reason.empty()) measurement.reason = row.value("skip_message", "");
  } else if (aggregate.empty()) {
    const double seconds = seconds_of(row, clock);
    if (std::isnan(seconds))
      throw InputError(measurement.benchmark + " has no number for its time");
    rows.repetitions.push_back(seconds);
    if (!row.contains("max_bytes_used")) return;
    // One byte stands for none, which has no ratio.
    measurement.bytes = std::max(1.0, row["max_bytes_used"].get<double>());
    measurement.bytes_step = page_bytes;
  } else {
    rows.aggregates[aggregate] = seconds_of(row, clock);
    rows.repetitions_stated = row.value("repetitions", 0.0);
  }
}

std::optional<Time> time_of(const Rows& rows) {
  const auto& aggregates = rows.aggregates;
  Time time;
  if (!rows.repetitions.empty()) {
    time.seconds = median_of(rows.repetitions);
    if (const LogMoments moments(rows.repetitions); moments.count > 1)
      time.relative_error = median_inefficiency * std::sqrt(moments.variance / moments.count);
  } else if (aggregates.contains("median") || aggregates.contains("mean")) {
    time.seconds = aggregates.at(aggregates.contains("median") ? "median" : "mean");
    if (aggregates.contains("stddev") && rows.repetitions_stated > 1) {
      time.relative_error = median_inefficiency * aggregates.at("stddev") / time.seconds /
                            std::sqrt(rows.repetitions_stated);
    }
  } else {
    return std::nullopt;
  }
  return time;
}

// Before 1.9.0, the real time and a whole process's CPU time were divided by the threads. Files say
// their version since 1.8.4, but a build from an archive may call itself v0.0.0.
Method method_for_threads(const Json& context) {
  if (!context.contains("library_version")) return Method::over_threads;
  const std::string text =
      fmt::format("{:.40}", scalar_text("version", context["library_version"]));
  std::smatch parts;
  if (!std::regex_search(text, parts, std::regex(R"(^v?([1-9]\d{0,5})\.(\d{1,6}))")))
    return Method::of_unknown_version;
  return std::pair(std::stoi(parts[1]), std::stoi(parts[2])) < std::pair(1, 9)
             ? Method::over_threads
             : Method::of_each_thread;
}

Observation summarise(Rows rows, Clock clock, Method for_threads) {
  Observation& measurement = rows.measurement;
  if (measurement.state == Observation::State::failed) return measurement;
  const std::optional<Time> time = time_of(rows);
  if (!time) {
    measurement.state = Observation::State::skipped;
    return measurement;
  }
  const bool depends_on_version =
      rows.threads > 1 &&
      (clock == Clock::real || measurement.benchmark.find("/process_time") != std::string::npos);
  const Method method = depends_on_version ? for_threads : Method::only_one;
  measurement.times[method] = *time;
  if (method == Method::over_threads)
    measurement.times[Method::of_each_thread] = {time->seconds * rows.threads,
                                                 time->relative_error};
  return measurement;
}

std::string hardware_of(const Json& context) {
  double largest_cache = 0;
  for (const Json& cache : context.value("caches", Json::array())) {
    largest_cache = std::max(largest_cache, cache.value("size", 0.0));
  }
  return fmt::format("{} cores with {} of cache", context.value("num_cpus", 0),
                     format_quantity(largest_cache, "B"));
}

ResultFile describe(const Json& context) {
  const auto text = [&](const char* key) {
    return context.value(key, Json()).is_null() ? "" : scalar_text(key, context[key]);
  };
  ResultFile file{.date = text("date"), .commit = text("commit"), .program = text("executable")};
  file.setup = {{"processor", hardware_of(context)},
                {"host", text("host_name")},
                {"build type of Google Benchmark", text("library_build_type")}};
  if (!context.value("cpu_scaling_enabled", false))
    file.setup["clock in MHz"] = text("mhz_per_cpu");
  return file;
}

}  // namespace

ResultFile from_google_benchmark(const Json& json, Clock clock) {
  const Json context = json.value("context", Json::object());
  ResultFile file = describe(context);
  std::set<std::string> names;
  for (const Json& row : json["benchmarks"]) names.insert(row.at("name").get<std::string>());

  std::vector<Rows> benchmarks;
  std::map<std::tuple<std::string, int, int>, std::size_t> positions;
  for (const Json& row : json["benchmarks"]) {
    if (row.contains("big_o") || row.contains("rms")) continue;  // Fits, which have no time.
    const auto [benchmark, aggregate] = name_of_row(row, names);
    // Two benchmarks can be registered under one name.
    const std::tuple instance{benchmark, row.value("family_index", 0),
                              row.value("per_family_instance_index", 0)};
    const auto [position, is_new] = positions.emplace(instance, benchmarks.size());
    if (is_new) {
      benchmarks.push_back(
          {.measurement = {.benchmark = benchmark, .hardware = file.setup["processor"]},
           .threads = row.value("threads", 1)});
    }
    add_row(benchmarks[position->second], row, aggregate, clock);
  }
  const Method for_threads = method_for_threads(context);
  for (Rows& rows : benchmarks)
    file.measurements.push_back(summarise(std::move(rows), clock, for_threads));
  return file;
}

}  // namespace reprise::harness
