#pragma once

#include "harness/workloads/anneal/setup.hpp"

namespace reprise::harness::anneal_adapter {

// The tables, with table.svg, families.svg and ln_g.svg.
Problem::Files with_plots(Problem::Files tables, const Setup& setup);

}  // namespace reprise::harness::anneal_adapter
