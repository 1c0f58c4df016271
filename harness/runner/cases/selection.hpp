// From the command line to a list of cases.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/runner/cases/job.hpp"
#include "harness/runner/cases/sweep.hpp"
#include "harness/runner/cases/workloads.hpp"

namespace reprise::harness {

struct Selection {
  std::vector<std::string> workloads;  // Empty: all.
  std::optional<std::string> suite;    // A built-in name, or a file.
  std::vector<std::string> cases;      // NAME or WORKLOAD/NAME.
  std::vector<Setting> settings;
  std::vector<std::string> impls;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> shard;  // I/N.
  std::vector<Sweep> sweeps;
};

// Every case comes back with its seed. Throws InputError.
std::vector<Case> select_cases(const Selection& selection, const Workloads& workloads);

// Empty without --shard.
std::optional<Shard> shard_of(const Selection& selection, const Workloads& workloads);

// From the case's name alone, so that it is the same in any suite, order or shard.
std::uint64_t derive_seed(std::uint64_t seed, const Case& task);

}  // namespace reprise::harness
