// Where in an array the errors lie. Axes are in the order in which it is stored.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/core/arrays/variable.hpp"

namespace reprise::harness {

// What an element with that expected value may be off by.
using Limit = std::function<double(std::int64_t position, double value)>;

struct ErrorMap {
  ErrorMap(const Variable& got, const Variable& expected, const Limit& limit);

  // Empty unless two axes or more are longer than one. Further axes are seen end on.
  std::string picture() const;

  // One index of an axis, or a few neighbours of a long one.
  struct Slice {
    double error = 0;
    double size = 0;
  };

  Shape shape;
  double largest_error = 0;  // Of the finite ones that are past their limit.
  // Errors far under the largest do not count as wrong: they would blur its pattern.
  std::int64_t wrong = 0;
  std::int64_t first_wrong = 0;
  std::int64_t last_wrong = 0;
  std::int64_t worst = 0;
  std::int64_t not_finite = 0;
  std::int64_t zeroed = 0;
  double largest_wrong_value = 0;
  std::int64_t depth = 0;  // Of the wrong element that is furthest from the boundary.
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges;  // By axis.
  std::vector<Slice> along_longest_end;  // The first axis or the last, which may be time.

 private:
  void note_wrong(std::int64_t position, const Shape& index, double value, double error);

  std::vector<std::size_t> pictured_axes_;
  bool is_column_major_;
  Shape cells_{0, 0};
  std::vector<double> cell_errors_;
};

// A plain file name, whatever the variable is called.
std::string error_picture_name(std::string variable);

// An explanation fits if it leaves no more than this share of the largest error.
inline constexpr double unexplained = 1e-3;

}  // namespace reprise::harness
