#pragma once

#include <optional>

#include "harness/workloads/anneal/outcome.hpp"

namespace reprise::harness::anneal_adapter {

// Adds the observables and the statistical checks: against the exact solution and, if there is one,
// against the reference's run on another stream.
void judge_statistics(const Outcome& outcome, const Outcome* other_stream,
                      std::optional<double> margin, Verdict& verdict);

Review review_population(const Outcome& outcome, bool are_replicas_given);

}  // namespace reprise::harness::anneal_adapter
