// One case of any workload, by our fastest code and in this process. It is reviewed as
// docs/defaults.md says, and judged alone: the reference does not run, and nothing is timed.
#pragma once

#include "harness/runner/cases/prepared_case.hpp"
#include "python/_reprise/kernels/direct_rig.hpp"

namespace reprise::python {

struct Order {
  const harness::Workloads& only;  // Of its workload, which is loaded, so threads may share it.
  harness::Case task;
  const std::map<std::string, Operand>& files;  // By the names that the settings give them.
  std::vector<std::string> preferred;  // GPU implementations, where the first is not the fastest.
  int device = -1;                     // The Place's.
  // The memory for those of the first run's outputs that the caller provides.
  std::function<harness::Views(const harness::Specs&)> provide_outputs;
};

struct Simulation {
  std::shared_ptr<const harness::PreparedCase> prepared;  // With any settings that trials found.
  harness::Arrays inputs;
  harness::Arrays outputs;
  harness::RunRecord record;
  bool is_first_run = true;
};

// Throws InputError, and Interruption.
Simulation simulate(Call& call, const Order& order);

}  // namespace reprise::python
