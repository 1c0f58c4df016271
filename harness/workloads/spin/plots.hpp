#pragma once

#include "harness/workloads/spin/setup.hpp"

namespace reprise::harness::spin_adapter {

// The tables, with sweep.svg for a sweep, and projections.svg if more than the end was kept.
Problem::Files with_plots(Problem::Files tables, const Setup& setup, const Arrays& outputs);

}  // namespace reprise::harness::spin_adapter
