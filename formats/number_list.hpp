// The elements of one array as text, as Fortran, C, NumPy and spreadsheets write them.
#pragma once

#include "harness/core/arrays/array.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// FP64: (rows, columns) if all rows are equally long, else one list. Skips comments, empty rows,
// and titles and headers above the numbers. Throws InputError, with the line.
Array read_number_list(const Path& path);

// Of a matrix, with all digits.
std::string format_number_list(const Array& matrix);

}  // namespace reprise::harness
