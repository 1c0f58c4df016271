// From the command line to the cases that a port must pass.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/run/prepared_case.hpp"

namespace reprise::harness {

struct Validation {
  std::string workload;  // Or else a spec.
  std::string spec;
  std::string reference;
  Port port;
  std::vector<Setting> settings;
  std::vector<Setting> supports;
  bool thorough = false;
  std::optional<std::uint64_t> seed;
};

// The largest comes last. Throws InputError.
std::vector<Case> validation_cases(const Validation& validation, std::uint64_t seed,
                                   const Workloads& workloads);

// Why the port's declarations leave the case out, or an empty string. Throws InputError.
std::string unsupported_part(const std::vector<Setting>& supports, const PreparedCase& prepared);

// Replaces any setting of that key.
void set(Case& task, const Setting& setting);

}  // namespace reprise::harness
