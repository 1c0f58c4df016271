// Printed cells that hold one quantity.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/text.hpp"
#include "harness/core/agreement/array_check.hpp"

namespace reprise::harness {

struct CellSeries {
  std::string name;
  Cells got;
  Cells expected;
  std::vector<std::size_t> lines;  // Of the expected file, for each row.
  std::size_t width = 1;           // Of a field.
};

// Adds columns without names, which may be those of one field.
void add_columns(const std::string& name, std::vector<CellSeries> columns,
                 std::vector<CellSeries>& all);

// One agreement for each. Numbers with under `least_digits` are taken as exact.
Agreements judge_all(const std::vector<CellSeries>& all, const Accuracy& accuracy,
                     int least_digits);

// Its start, made fit for a message.
std::string in_quotes(std::string_view text);

}  // namespace reprise::harness
