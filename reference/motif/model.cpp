#include "reference/motif/model.hpp"

#include <cmath>
#include <ranges>
#include <stdexcept>

namespace reprise::motif {

std::vector<Column> log_probabilities(const Counts& matrix, const Column& pseudocounts) {
  const auto sum = [](const Column& of) { return of[0] + of[1] + of[2] + of[3]; };
  std::vector<Column> columns = matrix;
  for (Column& column : columns) {
    const double total = sum(column) + sum(pseudocounts);
    for (int base = 0; base < 4; ++base)
      column[base] = std::log2((column[base] + pseudocounts[base]) / total);
  }
  return columns;
}

void Model::add(const Counts& matrix, double threshold, const Column& pseudocounts, int strands) {
  const auto width = static_cast<int>(matrix.size());
  if (width < 1 || width > max_width || std::ssize(patterns) == 2 * max_matrices)
    throw std::invalid_argument("a matrix is empty or too wide, or there are too many");
  const std::vector<Column> columns = log_probabilities(matrix, pseudocounts);
  const auto first = static_cast<int>(log_theta.size());
  patterns.push_back({first, width, threshold});
  patterns.push_back({first + width, width, strands == 2 ? threshold : INFINITY});
  log_theta.insert(log_theta.end(), columns.begin(), columns.end());
  for (const auto& [a, c, g, t] : std::views::reverse(columns)) log_theta.push_back({t, g, c, a});
}

}  // namespace reprise::motif
