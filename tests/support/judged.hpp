// A workload's case, run in this process and judged by the workload itself.
#pragma once

#include <gtest/gtest.h>

#include "harness/core/device/device.hpp"
#include "harness/runner/cases/workloads.hpp"
#include "harness/runner/rigs/rig.hpp"
#include "harness/runner/run/coverage.hpp"

namespace reprise::test {

using Settings = std::vector<harness::Setting>;

// The outputs of the reference, and then of each of the `others`.
inline std::vector<harness::Arrays> expect_pass(const std::string& name, const Settings& settings,
                                                std::vector<std::string> others) {
  using namespace harness;
  static const Workloads workloads;
  const Workload& workload = workloads.find(name);
  std::string label;
  for (const auto& [key, value] : settings) label.append(key).append("=").append(value).append(" ");
  SCOPED_TRACE(label);
  const Problem problem = workload.prepare(Request({workload.parameters, settings}, 0x123456789));
  const Arrays inputs = problem.make_inputs();
  const Units units = cover_all(problem.division).units;

  others.insert(others.begin(), "reference");
  std::vector<Arrays> outputs;
  outputs.reserve(others.size());
  for (const std::string& wanted : others) {
    const auto named = [&](const std::string& one) -> const Implementation& {
      return workload
          .implementations[index_of_name("name", one, names_of(workload.implementations))];
    };
    const std::string stand_in = problem.plan(named(wanted)).stand_in;
    const Implementation& implementation = named(stand_in.empty() ? wanted : stand_in);
    const Plan plan = problem.plan(implementation);
    const std::unique_ptr<Rig> rig = make_rig(implementation.processor, plan, inputs, units);
    rig->poison_outputs();
    rig->runner().run();
    rig->wait();
    outputs.push_back(rig->outputs());
    if (plan.convert_outputs) plan.convert_outputs(outputs.back());
    const Arrays* expected = outputs.size() == 1 ? nullptr : outputs.data();
    for (const Check& check :
         problem.judge({implementation, inputs, outputs.back(), units, {}}, expected).checks)
      EXPECT_TRUE(check.passed) << wanted << ", " << check.name << ": " << check.detail;
    for (const Safeguard& found : rig->inspect())
      EXPECT_TRUE(found.passed) << wanted << ": " << found.detail;
  }
  return outputs;
}

inline double distance(const harness::Array& a, const harness::Array& b) {
  return harness::check_close("", harness::Against::reference, a, b, {}).error.value_or(INFINITY);
}

}  // namespace reprise::test
