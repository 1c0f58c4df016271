// Looks for the smallest case that still fails.
#pragma once

#include <functional>

#include "harness/runner/cases/job.hpp"

namespace reprise::harness {

// Lowers each of the workload's sizes in turn, from the `values` of a case that fails. The last
// case for which `fails` says yes is the smallest.
void shrink(Case task, const Values& values, const Workload& workload,
            const std::function<bool(const Case&)>& fails);

}  // namespace reprise::harness
