#pragma once

#include <vector>

#include "harness/core/report/record.hpp"

namespace reprise::harness {

// How many times the run took its cases.
int repetitions_in(const std::vector<CaseRecord>& cases);

// One record for each case. Where a case has several process runs, each figure is their median, the
// intervals span the runs, and a failure in any of them is the result.
std::vector<CaseRecord> pool_repetitions(const std::vector<CaseRecord>& cases);

}  // namespace reprise::harness
