// The subcommands. Each returns an exit status, or throws InputError or EnvironmentError.
#pragma once

#include <array>
#include <iosfwd>
#include <optional>
#include <string>

#include "harness/core/compare/comparison.hpp"
#include "harness/runner/cases/selection.hpp"
#include "harness/runner/cases/validation.hpp"
#include "harness/runner/run/supervisor.hpp"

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
  int repetitions = 0;  // Until it is settled by the cases: 5 for a study, and else 1.
  bool builds = true;
  std::vector<int> devices;       // If there are several, each takes one case at a time.
  CheckpointOptions checkpoints;  // Its folder is the whole run's.
};

struct ResumeRequest {
  std::string folder;
  std::optional<std::string> impl;
  std::optional<int> device;
  std::optional<double> checkpoint_seconds;
  std::optional<std::int64_t> stop_at;
  std::optional<double> time_limit;
  std::optional<std::string> save;
  std::optional<std::string> output;
};

struct MergeRequest {
  std::vector<std::string> places;
  bool partial = false;
  bool mixed = false;
  std::string output = "reprise-report.json";
};

struct SubmitRequest {
  RunRequest run;
  std::vector<std::string> run_arguments;  // As they were typed.
  std::optional<int> shards;
  std::optional<int> at_once;
  std::string folder = "reprise-job";
  std::vector<std::string> sbatch;
  std::vector<std::string> merge_sbatch;
  bool no_gpu = false;
  bool dry_run = false;
  std::optional<std::string> resubmit;
};

// What a caller in Python has in place of the command's terminal, workers and command line.
struct Caller {
  std::ostream* screen = nullptr;
  InProcess in_process;
  std::function<std::string(const Case&)> repeat;
  bool keeps_files = true;
};

struct ValidateRequest {
  Validation validation;
  RunOptions options;
  std::string keep;  // The folder for a failure's files. Empty: a new one here.
  bool sanitize = true;
  std::string output = "reprise-report.json";
  Caller caller;
};

struct OutputsRequest {
  std::string expected;
  std::string got;
  std::string spec;  // Describes raw files, and the checks.
  std::vector<Setting> settings;
  std::string precision;
  Allowance allowance;
  std::vector<std::string> ignore;
  // Of raw files.
  std::optional<DType> dtype;
  Shape shape;
  std::optional<bool> is_column_major;
  std::string keep;
  std::string output;  // Empty: no report.
};

struct ReproduceRequest {
  RunRequest run;
  std::string study;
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
  Scope scope;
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
  GateRules rules;
  bool by_name = false;
  Scope scope;
  Clock clock = Clock::real;
  OutputRequest output;
};

struct RenderRequest {
  std::vector<std::string> places;
  std::vector<std::string> history;
  OutputRequest output;
};

inline constexpr int exit_by_signal = 128;

int list_command(const Workloads& workloads);
int describe_command(const Workload& workload);
int doctor_command(const Invocation& invocation, int device);
int stale_results_command(const std::string& folder);
int run_command(const Invocation& invocation, const RunRequest& request);
int resume_command(const Invocation& invocation, const ResumeRequest& request);
int merge_command(const MergeRequest& request);
int submit_command(const Invocation& invocation, const SubmitRequest& request);
int validate_command(const Invocation& invocation, const ValidateRequest& request);
int validate_outputs_command(const Invocation& invocation, const OutputsRequest& request);
int reproduce_command(const Invocation& invocation, const ReproduceRequest& request);
int compare_command(const CompareRequest& request);
int interleave_command(const InterleaveRequest& request);
int history_command(const HistoryRequest& request);
int render_command(const RenderRequest& request, const Workloads& workloads);
int spec_starter_command(const std::string& folder);
int study_starter_command(const std::string& folder);
int starter_command(const Workload& workload, const std::string& language,
                    const std::string& folder, const std::string& spec);

}  // namespace reprise::harness
