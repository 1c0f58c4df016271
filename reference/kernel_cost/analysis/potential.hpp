// The paper's potential method. The potential before a piece of code is a sum of base functions
// with unknown coefficients, which must pay for the piece. A linear program finds the least.
#pragma once

#include "reference/kernel_cost/analysis/cost_tree.hpp"
#include "reference/kernel_cost/analysis/symbols.hpp"
#include "reference/kernel_cost/bounds.hpp"

namespace reprise::kernel_cost {

Bound least_potential(const Kernel& kernel, Symbols& symbols, const CostTree& tree, Metric metric,
                      double seconds);

// At the launch that bounds are ranked by, and never under 1.
double typical_passes(const Symbols& symbols, const Passes& passes);

}  // namespace reprise::kernel_cost
