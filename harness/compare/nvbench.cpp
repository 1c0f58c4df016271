#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/compare/formats.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

// Each summary's value, by its tag. nvbench writes numbers as strings.
std::map<std::string, double> summaries_of(const Json& state) {
  std::map<std::string, double> values;
  for (const Json& summary : state.at("summaries")) {
    for (const Json& datum : summary.value("data", Json())) {
      double value = 0;
      if (datum.at("name") == "value" &&
          boost::conversion::try_lexical_convert(scalar_text("value", datum.at("value")), value)) {
        values[summary.at("tag")] = value;
      }
    }
  }
  return values;
}

// The mean, which every version writes: one file's median against another's mean is biased.
void set_time(Measurement& measurement, const std::map<std::string, double>& values) {
  for (const auto& [kind, clock] :
       {std::pair("cold", "gpu"), {"cpu_only", "cpu"}, {"batch", "gpu"}}) {
    const auto mean = values.find(fmt::format("nv/{}/time/{}/mean", kind, clock));
    if (mean == values.end()) continue;
    measurement.seconds = mean->second;
    const auto noise = values.find(fmt::format("nv/{}/time/{}/stdev/relative", kind, clock));
    const auto samples = values.find(fmt::format("nv/{}/sample_size", kind));
    if (noise != values.end() && samples != values.end()) {
      measurement.relative_error = noise->second / std::sqrt(samples->second);
    }
    return;
  }
  throw InputError(measurement.benchmark + " has no number for its mean time");
}

}  // namespace

ResultFile from_nvbench(const Json& json) {
  ResultFile file;
  for (const Json& device : json["devices"]) {
    file.setup["GPU " + to_text(device.at("id"))] = device.at("name");
  }
  std::set<std::string> seen;
  for (const Json& benchmark : json["benchmarks"]) {
    for (const Json& state : benchmark.at("states")) {
      const std::string device = "GPU " + to_text(state.value("device", Json()));
      Measurement measurement{.benchmark = benchmark.at("name").get<std::string>() + "/" +
                                           state.at("name").get<std::string>(),
                              .hardware = file.setup.contains(device) ? file.setup[device] : "CPU"};
      if (state.value("is_skipped", false)) {
        measurement.state = Measurement::State::skipped;
        measurement.reason = state.value("skip_reason", "");
      } else {
        set_time(measurement, summaries_of(state));
      }
      // An axis may repeat a value, and that is no second process.
      if (seen.insert(measurement.benchmark).second) file.measurements.push_back(measurement);
    }
  }
  return file;
}

}  // namespace reprise::harness
