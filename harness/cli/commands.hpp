// The subcommands. Each returns an exit status, or throws InputError or EnvironmentError.
#pragma once

#include <optional>
#include <string>

#include "harness/run/selection.hpp"

namespace reprise::harness {

struct Invocation {
  std::string executable;
  std::string command;
  const Workloads& workloads;
};

struct RunRequest {
  Selection selection;
  RunOptions options;
  bool require_gpu = false;
  std::optional<double> time_limit;
  std::string output = "reprise-report.json";
};

inline constexpr double default_time_limit = 900;

int list_command(const Workloads& workloads);
int describe_command(const Workload& workload);
int doctor_command(const Invocation& invocation, int device);
int stale_results_command(const std::string& folder);
int run_command(const Invocation& invocation, const RunRequest& request);

}  // namespace reprise::harness
