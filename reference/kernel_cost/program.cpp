#include "reference/kernel_cost/program.hpp"

namespace reprise::kernel_cost {

Layout lay_out(const Kernel& kernel, std::int64_t dynamic_shared_bytes) {
  constexpr std::int64_t widest_access = 16;
  const auto aligned = [](std::int64_t bytes) {
    return (bytes + widest_access - 1) / widest_access * widest_access;
  };
  Layout layout;
  for (const Variable& variable : kernel.variables) {
    const bool local = variable.space == Space::local;
    std::int64_t& used = local ? layout.local_bytes : layout.shared_bytes;
    layout.offsets.push_back(used);
    if (local || variable.space == Space::shared) used += aligned(variable.bytes);
  }
  for (std::size_t i = 0; i < kernel.variables.size(); ++i) {
    const Variable& variable = kernel.variables[i];
    if (variable.space == Space::shared && variable.bytes == 0)
      layout.offsets[i] = layout.shared_bytes;
  }
  layout.shared_bytes += dynamic_shared_bytes;
  return layout;
}

}  // namespace reprise::kernel_cost
