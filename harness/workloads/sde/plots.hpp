#pragma once

#include "harness/workloads/sde/setup.hpp"

namespace reprise::harness::sde_adapter {

// The tables, with plots of a scan and of the frames.
Problem::Files with_plots(Problem::Files tables, const Setup& setup);

}  // namespace reprise::harness::sde_adapter
