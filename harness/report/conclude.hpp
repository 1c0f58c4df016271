// What follows from a case's runs: its status and its ratios. Arithmetic on records alone.
#pragma once

#include "harness/report/record.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {

// Sets the case's status and reason (unless it is already an error), each run's speedups, and the
// reasons for whatever is still null.
void conclude(CaseRecord& record);

// Sets a timed run's throughput and, on a GPU, its share of the ceiling and the safeguard that
// no rate is above the data-sheet peak.
void rate(RunRecord& run, const Work& work, const GpuInfo* gpu);

// Makes an extrapolated run stand for this much work, at the rate that was measured.
void extrapolate_to_work(RunRecord& run, double amount);

ExitStatus exit_status(const std::vector<CaseRecord>& cases);

}  // namespace reprise::harness
