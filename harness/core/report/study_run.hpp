// What the runs of a study have that others lack.
#pragma once

#include <optional>

#include "harness/core/report/record.hpp"

namespace reprise::harness {

// An observable: the largest error, in percent of the largest value of its output.
inline constexpr const char* error_percent = "error_percent";
// The one check of a study that has no outputs.
inline constexpr const char* no_outputs = "no outputs";

inline bool has_no_outputs(const RunRecord& run) {
  return run.status == Status::inconclusive && run.checks.size() == 1 &&
         run.checks.front().name == no_outputs;
}

// A point of a sweep that ran to its end. It has an error, and no limit.
inline bool is_swept(const RunRecord& run) {
  return run.status == Status::known_limit && run.role == Role::port && run.impl.ends_with(']');
}

// Against the reference, over the largest value.
inline std::optional<double> relative_error_of(const RunRecord& run) {
  const auto found = run.observables.find(error_percent);
  if (found == run.observables.end() || !found->second.value) return std::nullopt;
  return *found->second.value / 100;
}

}  // namespace reprise::harness
