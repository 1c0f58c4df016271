#include "reference/kernel_cost/analysis/linear_program.hpp"
#include "reference/kernel_cost/bounds.hpp"

namespace reprise::kernel_cost {

bool has_solver() {
  return false;
}

std::optional<std::vector<double>> solve_roughly(const LinearProgram& /*program*/,
                                                 double /*seconds*/) {
  return std::nullopt;
}

}  // namespace reprise::kernel_cost
