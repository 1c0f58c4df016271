// The sectors, conflicts, divergences and steps of every warp of a launch, by the simulator.
#pragma once

#include <cstddef>
#include <span>

#include "reference/kernel_cost/simulator.hpp"

namespace reprise::kernel_cost {

struct Summary {
  ByMetric<double> most{};  // Of any one warp.
  ByMetric<double> sum{};
};
Summary summarise(std::span<const Costs> warps);

}  // namespace reprise::kernel_cost

namespace reprise::reference {

class CountedKernel {
 public:
  CountedKernel(kernel_cost::Kernel kernel, kernel_cost::Launch launch,
                const kernel_cost::SimulatorOptions& options = {});

  // `memory` holds the arrays, and `counts` has an element for each warp of the grid. The blocks
  // run in order. Throws KernelFault.
  void operator()(std::span<std::byte> memory, std::span<kernel_cost::Costs> counts) const;

 private:
  kernel_cost::Kernel kernel_;
  kernel_cost::Launch launch_;
  kernel_cost::SimulatorOptions options_;
};

}  // namespace reprise::reference
