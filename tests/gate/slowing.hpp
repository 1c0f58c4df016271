// A regression of known size: a workload does 5% more work than its case states.
// REPRISE_SLOWED_BY=3 makes it 3%.
#pragma once

#include <cmath>
#include <cstdlib>
#include <map>

#include "harness/core/workload/workload.hpp"

inline void slow_down(reprise::harness::Workload& workload) {
  using namespace reprise::harness;
  const std::map<std::string, std::string> work_parameters{
      {"reduce", "n"},       {"svd", "batch"},     {"tebd", "steps"},
      {"cluster", "sweeps"}, {"anneal", "sweeps"}, {"muca", "production"}};
  if (!work_parameters.contains(workload.name)) return;
  const std::string& parameter = work_parameters.at(workload.name);
  const char* percent = std::getenv("REPRISE_SLOWED_BY");
  const double growth = 1 + (percent != nullptr ? std::stod(percent) : 5) / 100;
  workload.prepare = [parameter, growth, prepare = workload.prepare](const Request& request) {
    Parameters& parameters = *request.parameters;
    const std::int64_t stated = parameters.integer(parameter);
    parameters.resolve(parameter, std::int64_t{std::llround(growth * static_cast<double>(stated))});
    Problem problem = prepare(request);
    parameters.resolve(parameter, stated);
    return problem;
  };
}
