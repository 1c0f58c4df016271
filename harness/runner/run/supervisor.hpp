// Gives each job to a new worker process, and makes a record of whatever becomes of it.
// This side never initialises CUDA.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/core/support/process.hpp"
#include "harness/runner/run/messages.hpp"

namespace reprise::harness {

struct CaseOutcome {
  CaseRecord record;
  bool bad_input = false;
};

class Supervisor {
 public:
  using Progress = std::function<void(const std::string& activity)>;

  Supervisor(std::string executable, RunOptions options)
      : executable_(std::move(executable)), options_(std::move(options)) {}

  // The GPU is left alone unless `with_gpu`.
  Machine probe(bool with_gpu, std::optional<int> device = std::nullopt);

  // On the machine's GPU. After an interrupt, the case is recorded as skipped. Several threads may
  // call it at once. Without a time limit, it gets one that follows from its work and the card.
  CaseOutcome run(const PreparedCase& prepared, const Machine& machine,
                  std::optional<double> time_limit, const Progress& progress,
                  const CheckpointOptions& checkpoints = {});

  // Calls the case's port once, in a worker that `tool` starts. Returns what went wrong, if
  // anything.
  std::optional<std::string> call_under(const std::vector<std::string>& tool, const Case& task,
                                        double time_limit);

  void set_once(bool once) { options_.once = once; }

  std::optional<int> interrupt() const { return interrupts_.received(); }

 private:
  struct Outcome {
    Update last;
    std::optional<std::string> mishap;  // Why the worker did not finish well.
  };

  Outcome employ(const Job& job, double time_limit, bool stretches, const Progress& progress,
                 const std::vector<std::string>& tool = {});

  std::string executable_;
  RunOptions options_;
  Interrupts interrupts_;
};

}  // namespace reprise::harness
