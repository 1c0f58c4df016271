// The elements of one array as text, as Fortran, C, NumPy and spreadsheets write them.
#pragma once

#include "harness/core/arrays/array.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// A line such as "run 1" above the numbers may be a title, or a row with a slip in it. Where no
// known count would show that a row was lost, it is refused.
enum class NumberedTitles { skipped, refused };

// FP64: (rows, columns) if all rows are equally long, else one list. Skips comments, empty rows,
// and titles and headers above the numbers. Throws InputError, with the line.
Array read_number_list(const Path& path, NumberedTitles titles = NumberedTitles::skipped);

// Of a matrix, with all digits.
std::string format_number_list(const Array& matrix);

}  // namespace reprise::harness
