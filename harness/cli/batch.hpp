// Cases that are run one by one into a report, for `run` and `reproduce`.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "harness/checkpoint/run_folder.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/screen.hpp"
#include "harness/run/supervisor.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {

class NoGpuError : public EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

// Throws InputError, naming the case, for one that is bad or too large.
std::vector<PreparedCase> prepare_cases(const Workloads& workloads, std::vector<Case> tasks,
                                        const RunRequest& request);

class Batch {
 public:
  using Show = std::function<void(const CaseRecord& record, const Workload& workload)>;

  // Probes the machine. Throws EnvironmentError if it lacks a GPU that was required.
  Batch(const Invocation& invocation, const RunRequest& request, std::vector<PreparedCase> cases);

  // All cases take turns, so that a slow minute does not fall on one case's every repetition.
  // `show` gets each case when its last repetition is done, with all of them pooled.
  // With a folder, what is done there already is not done again.
  void run(const Show& show, const RunFolder* folder = nullptr);

  const Report& report() const { return report_; }
  // With nothing to tell, an older report is worth more than a new one.
  bool has_news() const { return refused_ == 0 || refused_ < report_.cases.size(); }
  int exit_status() const;

 private:
  // One repetition of one case.
  void take_turn(std::size_t turn, const Machine& machine, const Show& show,
                 const RunFolder* folder);
  CaseOutcome run_turn(std::size_t turn, const Machine& machine, const RunFolder* folder);

  const RunRequest& request_;
  std::vector<PreparedCase> cases_;
  Supervisor supervisor_;
  std::vector<Machine> machines_;  // One for each GPU.
  Report report_;
  std::mutex screen_;
  std::size_t refused_ = 0;
};

}  // namespace reprise::harness
