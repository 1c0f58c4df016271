// The errors of the observables, from second runs at a smaller bond and at a longer step.
#pragma once

#include "harness/workloads/trg/scan.hpp"

namespace reprise::harness::trg_adapter {

using CoarseningVariant = std::function<std::unique_ptr<Problem>(const Setup& setup)>;

// Also writes `errors`.
Review review_scan(const Setup& setup, const Specimen& specimen,
                   const CoarseningVariant& problem_of, ScanErrors& errors);

}  // namespace reprise::harness::trg_adapter
