// The program `reprise-planted` is reprise with two toy workloads, and with bugs planted in the
// real ones. The tests run it to see that the harness catches each bug.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/core/workload/workload.hpp"

namespace reprise::harness {

// An implementation that runs on the host, and is judged as the tuned one, or else the reference.
struct Bug {
  std::string name;
  std::function<void(const Bindings&)> run;
  // In place of `run`, for a workload whose runners count their work.
  std::function<double(const Bindings&)> counted_run;
};

// `learn` is shown each case first, for bugs that need more than its arrays.
using Learn = std::function<void(Parameters& parameters, std::uint64_t seed)>;
Workload plant(Workload real, const std::vector<Bug>& bugs, const Learn& learn = nullptr);

}  // namespace reprise::harness

// What the module of a workload's bugs defines.
extern "C" void reprise_plant(reprise::harness::Workload& workload);
