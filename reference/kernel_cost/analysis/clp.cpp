#include <ClpSimplex.hpp>
#include <CoinPackedMatrix.hpp>

#include "reference/kernel_cost/analysis/linear_program.hpp"
#include "reference/kernel_cost/bounds.hpp"

namespace reprise::kernel_cost {

bool has_solver() {
  return true;
}

std::optional<std::vector<double>> solve_roughly(const LinearProgram& program, double seconds) {
  constexpr int most_pivots = 1'000'000;
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<double> entries;
  std::vector<double> floors;
  for (const Linear& constraint : program.constraints) {
    for (const auto& [number, weight] : constraint.weights) {
      rows.push_back(static_cast<int>(floors.size()));
      columns.push_back(number);
      entries.push_back(static_cast<double>(weight));
    }
    floors.push_back(-static_cast<double>(constraint.constant));
  }
  CoinPackedMatrix matrix(true, rows.data(), columns.data(), entries.data(),
                          static_cast<CoinBigIndex>(entries.size()));
  matrix.setDimensions(static_cast<int>(floors.size()), static_cast<int>(program.objective.size()));
  ClpSimplex model;
  model.setLogLevel(0);
  model.setMaximumSeconds(seconds);
  model.setMaximumIterations(most_pivots);
  model.scaling(0);  // Whole numbers then stay whole.
  model.loadProblem(matrix, nullptr, nullptr, program.objective.data(), floors.data(), nullptr);
  model.primal();
  if (!model.isProvenOptimal()) return std::nullopt;
  return std::vector(model.getColSolution(), model.getColSolution() + program.objective.size());
}

}  // namespace reprise::kernel_cost
