#include "reference/kernel_cost/counted_kernel.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace reprise::kernel_cost {

Summary summarise(std::span<const Costs> warps) {
  Summary summary;
  for (const Costs& costs : warps) {
    for (const Metric metric : metrics) {
      const auto count = static_cast<double>(costs(metric));
      summary.most(metric) = std::max(summary.most(metric), count);
      summary.sum(metric) += count;
    }
  }
  return summary;
}

}  // namespace reprise::kernel_cost

namespace reprise::reference {

CountedKernel::CountedKernel(kernel_cost::Kernel kernel, kernel_cost::Launch launch,
                             const kernel_cost::SimulatorOptions& options)
    : kernel_(std::move(kernel)), launch_(std::move(launch)), options_(options) {}

void CountedKernel::operator()(std::span<std::byte> memory,
                               std::span<kernel_cost::Costs> counts) const {
  if (std::ssize(counts) != launch_.grid.count() * launch_.block.warps())
    throw std::invalid_argument("counts needs an element for each warp of the grid");
  for (std::int64_t block = 0; block < launch_.grid.count(); ++block)
    std::ranges::copy(simulate(kernel_, launch_, block, memory, options_).warps,
                      &counts[block * launch_.block.warps()]);
}

}  // namespace reprise::reference
