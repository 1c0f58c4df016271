// A case whose parameters are checked, with nothing yet generated or run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/support/file_roles.hpp"
#include "harness/runner/cases/job.hpp"
#include "harness/runner/cases/workloads.hpp"

namespace reprise::harness {

// One of `workloads` or a spec's, with the case's port if it has one. Throws InputError.
Workload workload_of(const Case& task, const Workloads& workloads, bool load_port = false);

class PreparedCase {
 public:
  // Quick, and needs no CUDA. Throws InputError.
  PreparedCase(const Workloads& workloads, Case task, bool load_port = false);
  static constexpr bool in_worker = true;

  const Case& task() const { return task_; }
  const Workload& workload() const { return *workload_; }
  const Parameters& parameters() const { return *request_.parameters; }
  const Problem& problem() const { return problem_; }
  // Those selected, the reference first.
  const std::vector<Implementation>& implementations() const { return implementations_; }

  // The same case, with these in place of the defaults.
  PreparedCase choosing(const std::vector<Setting>& settings) const;

  bool wants_gpu() const;
  // All that it is known to read: data, side files, a spec and programs.
  const std::vector<Path>& files() const { return files_; }
  // The user's code among them: the port's, and then the reference's.
  const std::vector<std::string>& programs() const { return programs_; }
  // What one call of each GPU implementation takes on that card, at the least.
  double least_gpu_seconds(const GpuInfo& gpu) const;

  // Both throw InputError if the arrays cannot fit.
  void require_host_memory() const;
  void require_device_memory(const GpuInfo& gpu) const;

  // With every run still `skipped`.
  CaseRecord blank_record() const;
  std::string repeat_command(const std::string& executable, const RunOptions& options) const;

 private:
  void select_implementations();
  std::vector<std::string> port_options() const;
  double bytes_needed(const Problem& problem, Processor processor) const;
  std::string largest_that_fits(Processor processor, double available) const;
  void require_memory(Processor processor, double available, const std::string& owner) const;

  InputLog log_;  // First, so that it sees what the others read.
  Case task_;
  std::unique_ptr<const Workload> workload_;
  Request request_;
  Problem problem_;
  std::vector<Implementation> implementations_;
  std::vector<std::string> programs_;
  std::vector<Path> files_;
};

// For Report::users_commit.
std::optional<std::string> users_commit(const std::vector<PreparedCase>& cases);

// One that changes nothing, so that a command with --set runs the default case and not a suite.
std::vector<Setting> neutral_settings(const Workload& workload);

}  // namespace reprise::harness
