// The subcommands. Each returns an exit status, or throws InputError or EnvironmentError.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "harness/compare/comparison.hpp"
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
  int repetitions = 1;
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

struct ReproduceRequest {
  RunRequest run;
  std::vector<std::string> from;
  std::optional<std::string> format;
};

struct OutputRequest {
  std::optional<std::string> format;
  std::vector<std::string> files;
};

struct CompareRequest {
  std::vector<std::string> before;
  std::vector<std::string> after;
  GateRules rules;
  std::optional<std::string> filter;
  Clock clock = Clock::real;
  OutputRequest output;
};

struct InterleaveRequest {
  std::array<std::string, 2> commands;  // The old and the new.
  int repetitions = 5;
  std::string folder;
};

struct HistoryRequest {
  std::vector<std::string> places;
  double margin = GateRules().margin;
  bool by_name = false;
  std::optional<std::string> filter;
  Clock clock = Clock::real;
  OutputRequest output;
};

struct RenderRequest {
  std::vector<std::string> places;
  std::vector<std::string> history;
  OutputRequest output;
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
int reproduce_command(const Invocation& invocation, const ReproduceRequest& request);
int compare_command(const CompareRequest& request);
int interleave_command(const InterleaveRequest& request);
int history_command(const HistoryRequest& request);
int render_command(const RenderRequest& request, const Workloads& workloads);
int starter_command(const Workload& workload, const std::string& language,
                    const std::string& folder);

}  // namespace reprise::harness
