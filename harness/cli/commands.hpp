// The subcommands. Each returns an exit status, or throws InputError or EnvironmentError.
#pragma once

#include <optional>
#include <string>

#include "harness/run/selection.hpp"
#include "harness/run/validation.hpp"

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

struct ValidateRequest {
  Validation validation;
  RunOptions options;
  std::string keep;  // The folder for a failure's files. Empty: a new one here.
  std::string output = "reprise-report.json";
};

struct OutputsRequest {
  std::string expected;
  std::string got;
  std::string spec;  // Describes raw files, and the checks.
  std::vector<Setting> settings;
  std::string precision;
  std::optional<double> tolerance;
  std::string output;  // Empty: no report.
};

inline constexpr int exit_by_signal = 128;
inline constexpr double default_time_limit = 900;

int list_command(const Workloads& workloads);
int describe_command(const Workload& workload);
int doctor_command(const Invocation& invocation, int device);
int stale_results_command(const std::string& folder);
int run_command(const Invocation& invocation, const RunRequest& request);
int validate_command(const Invocation& invocation, const ValidateRequest& request);
int validate_outputs_command(const Invocation& invocation, const OutputsRequest& request);
int starter_command(const Workload& workload, const std::string& language,
                    const std::string& folder);

}  // namespace reprise::harness
