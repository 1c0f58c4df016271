#pragma once

#include "harness/workloads/cluster/setup.hpp"

namespace reprise::harness::cluster_adapter {

// The tables, with series.svg, and for several temperatures, scan.svg.
Problem::Files with_plots(Problem::Files tables, const Setup& setup, const Arrays& outputs);

}  // namespace reprise::harness::cluster_adapter
