// A file is one process. Its repetitions share that process's luck, so they become one figure.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "harness/compare/formats.hpp"
#include "harness/compare/ratio_test.hpp"
#include "harness/measure/sampling.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness {
namespace {

// The standard error of a median, over that of a mean.
const double median_inefficiency = std::sqrt(std::numbers::pi / 2);
constexpr double page_bytes = 4096;

struct Rows {
  Measurement measurement;
  std::vector<double> repetitions;
  std::map<std::string, double> aggregates;
  double repetitions_stated = 0;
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
  Measurement& measurement = rows.measurement;
  if (row.value("error_occurred", false)) {
    measurement.state = Measurement::State::failed;
    measurement.reason = row.value("error_message", "");
  } else if (row.value("skipped", false)) {
    measurement.state = Measurement::State::skipped;
    measurement.reason = row.value("skip_message", "");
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

Measurement summarise(Rows rows) {
  Measurement& measurement = rows.measurement;
  const auto& aggregates = rows.aggregates;
  if (!rows.repetitions.empty()) {
    measurement.seconds = median_of(rows.repetitions);
    if (const LogMoments moments(rows.repetitions); moments.count > 1) {
      measurement.relative_error =
          median_inefficiency * std::sqrt(moments.variance / moments.count);
    }
  } else if (aggregates.contains("median") || aggregates.contains("mean")) {
    measurement.seconds = aggregates.at(aggregates.contains("median") ? "median" : "mean");
    if (aggregates.contains("stddev") && rows.repetitions_stated > 1) {
      measurement.relative_error = median_inefficiency * aggregates.at("stddev") /
                                   *measurement.seconds / std::sqrt(rows.repetitions_stated);
    }
  }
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
  ResultFile file{.date = text("date"), .commit = text("commit")};
  file.setup = {{"processor", hardware_of(context)},
                {"host", text("host_name")},
                {"build type of Google Benchmark", text("library_build_type")}};
  if (!context.value("cpu_scaling_enabled", false))
    file.setup["clock in MHz"] = text("mhz_per_cpu");
  return file;
}

}  // namespace

ResultFile from_google_benchmark(const Json& json, Clock clock) {
  ResultFile file = describe(json.value("context", Json::object()));
  std::set<std::string> names;
  for (const Json& row : json["benchmarks"]) names.insert(row.at("name").get<std::string>());

  std::vector<Rows> benchmarks;
  std::map<std::tuple<std::string, int, int>, std::size_t> positions;
  std::map<std::string, int> namesakes;
  for (const Json& row : json["benchmarks"]) {
    if (row.contains("big_o") || row.contains("rms")) continue;  // Fits, which have no time.
    const auto [benchmark, aggregate] = name_of_row(row, names);
    // Two benchmarks can be registered under one name.
    const std::tuple instance{benchmark, row.value("family_index", 0),
                              row.value("per_family_instance_index", 0)};
    const auto [position, is_new] = positions.emplace(instance, benchmarks.size());
    if (is_new) {
      const int count = ++namesakes[benchmark];
      benchmarks.push_back(
          {{.benchmark = count == 1 ? benchmark : fmt::format("{} #{}", benchmark, count),
            .hardware = file.setup["processor"]}});
    }
    add_row(benchmarks[position->second], row, aggregate, clock);
  }
  std::ranges::transform(benchmarks, std::back_inserter(file.measurements), summarise);
  return file;
}

}  // namespace reprise::harness
