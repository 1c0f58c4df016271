// Runs, times and judges every implementation of one case. This is the worker's job.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/runner/cases/prepared_case.hpp"

namespace reprise::harness {

// Told before each piece of work, so that a crash can be laid at the right door.
struct Activity {
  std::optional<std::size_t> run;  // Its position in the record.
  std::string text;
  double gpu_call_seconds = 0;  // Of a first call that has just ended, and is to be repeated.
  double granted_seconds = 0;   // For work that no time limit is meant to count.
};

using Observer = std::function<void(const CaseRecord& so_far, const Activity& next)>;

// The record still needs conclude(). Throws InputError for inputs with bad contents.
CaseRecord run_case(const PreparedCase& prepared, const RunOptions& options, const Machine& machine,
                    const Observer& observer, const CheckpointOptions& checkpoints = {});

}  // namespace reprise::harness
