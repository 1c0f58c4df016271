// Numbers in text, as Fortran, C, NumPy and spreadsheets write them.
#pragma once

#include <string>
#include <vector>

#include "harness/arrays/array.hpp"
#include "harness/arrays/decimal_marks.hpp"
#include "harness/support/files.hpp"

namespace reprise::harness {

struct TextTable {
  Array values;  // FP64: (rows, columns) if all rows are equally long, else one list.
  std::vector<std::string> lines_above;  // Titles, headers and comments before the first number.
  DecimalMarks marks;
};

// Skips comments, empty rows, and titles and headers above the numbers. Throws InputError, with the
// line.
TextTable read_text_table(const Path& path);
// The same, but a last heading of two cells, of which one is a number, is refused as a damaged row.
TextTable read_text_pairs(const Path& path);

// Of a matrix, with all digits.
std::string format_text_table(const Array& matrix);

}  // namespace reprise::harness
