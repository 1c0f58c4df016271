// A case whose parameters are checked, with nothing yet generated or run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/run/job.hpp"

namespace reprise::harness {

class PreparedCase {
 public:
  // Quick, and needs no CUDA. Throws InputError.
  PreparedCase(const Workloads& workloads, Case task);

  const Case& task() const { return task_; }
  const Workload& workload() const { return *workload_; }
  Problem& problem() const { return *problem_; }
  // Those selected, the reference first.
  const std::vector<Implementation>& implementations() const { return implementations_; }

  bool wants_gpu() const;
  std::vector<std::string> input_files() const;

  // Both throw InputError if the arrays cannot fit.
  void require_host_memory() const;
  void require_device_memory(const GpuInfo& gpu) const;

  // With every run still `skipped`.
  CaseRecord blank_record() const;
  std::string repeat_command(const std::string& executable, const RunOptions& options) const;

 private:
  void require_memory(Processor processor, double available, const std::string& owner) const;

  Case task_;
  const Workload* workload_;
  Parameters parameters_;
  std::unique_ptr<Problem> problem_;
  std::vector<Implementation> implementations_;
};

}  // namespace reprise::harness
