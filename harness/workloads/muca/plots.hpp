#pragma once

#include "harness/workloads/muca/setup.hpp"

namespace reprise::harness::muca_adapter {

// The tables, each with its plot.
Problem::Files with_plots(Problem::Files tables, const Setup& setup);

}  // namespace reprise::harness::muca_adapter
