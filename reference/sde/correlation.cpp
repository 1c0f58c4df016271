#include "reference/sde/correlation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reference/sde/model.hpp"

namespace reprise::sde {
namespace {

constexpr double entry_rounding = 1e-6;  // A matrix may have been worked out in FP32.
constexpr double eigenvalue_rounding = 1e-12;
// A noise with less variance of its own is a sum of the earlier ones, but for rounding.
constexpr double least_pivot = 1e-10;

// Of the lower triangle, with `diagonal` on the diagonal. A column whose pivot is at most `least`
// stays 0, and no row is longer than the root of `diagonal`.
std::vector<double> cholesky(View<const double, 2> matrix, double diagonal, double least) {
  const auto size = static_cast<int>(matrix.extent(0));
  std::vector<double> factor(triangle_size(size));
  for (int row = 0; row < size; ++row) {
    double* own = &factor[triangle_size(row)];
    double pivot = diagonal;
    for (int column = 0; column < row; ++column) {
      const double* other = &factor[triangle_size(column)];
      if (other[column] == 0) continue;
      double rest = matrix[row][column];
      for (int i = 0; i < column; ++i) rest -= own[i] * other[i];
      const double most = std::sqrt(std::max(pivot, 0.0));
      own[column] = std::clamp(rest / other[column], -most, most);
      pivot = std::abs(own[column]) == most ? 0 : pivot - own[column] * own[column];
    }
    own[row] = pivot > least ? std::sqrt(pivot) : 0;
  }
  return factor;
}

void check_entry(double entry, double mirrored, bool is_diagonal) {
  const auto refuse = [](const std::string& cause) { throw std::invalid_argument(cause); };
  if (is_diagonal && !(std::abs(entry - 1) <= entry_rounding))
    refuse(fmt::format("the matrix needs 1 on its diagonal, not {}", entry));
  if (!is_diagonal && !(std::abs(entry) <= 1 + eigenvalue_rounding / 2))
    refuse(fmt::format("{} is not from -1 to 1", entry));
  if (std::abs(entry - mirrored) > entry_rounding)
    refuse(fmt::format("the matrix is not symmetric: {} lies opposite {}", entry, mirrored));
}

}  // namespace

std::vector<double> correlation_factor(View<const double, 2> matrix) {
  const auto size = static_cast<int>(matrix.extent(0));
  matrix.require("matrix", {size, size});
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column)
      check_entry(matrix[row][column], matrix[column][row], row == column);
  }
  // A matrix is semi-definite if any addition to its diagonal makes it definite.
  const std::vector<double> raised = cholesky(matrix, 1 + eigenvalue_rounding, 0);
  for (int rows = 1; rows <= size; ++rows) {
    if (raised[triangle_size(rows) - 1] == 0) {
      throw std::invalid_argument(
          "the matrix is not positive semi-definite, so no noises have these correlations");
    }
  }
  return cholesky(matrix, 1, least_pivot);
}

}  // namespace reprise::sde
