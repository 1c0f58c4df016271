#include "reference/motif/model.hpp"

#include <cmath>
#include <ranges>
#include <stdexcept>

namespace reprise::motif {

std::vector<Column> log_probabilities(const Counts& matrix) {
  std::vector<Column> columns = matrix;
  for (Column& column : columns) {
    const double total = column[0] + column[1] + column[2] + column[3] + 1;
    for (double& entry : column) entry = std::log2((entry + 0.25) / total);
  }
  return columns;
}

void Model::add(const Counts& matrix, double threshold) {
  const auto width = static_cast<int>(matrix.size());
  if (width < 1 || width > max_width || std::ssize(patterns) == 2 * max_matrices)
    throw std::invalid_argument("a matrix is empty or too wide, or there are too many");
  const std::vector<Column> columns = log_probabilities(matrix);
  const auto first = static_cast<int>(log_theta.size());
  patterns.insert(patterns.end(), {{first, width, threshold}, {first + width, width, threshold}});
  log_theta.insert(log_theta.end(), columns.begin(), columns.end());
  for (const auto& [a, c, g, t] : std::views::reverse(columns)) log_theta.push_back({t, g, c, a});
}

}  // namespace reprise::motif
