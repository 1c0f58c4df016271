// Numbers that were read from text as a matrix or a list.
#pragma once

#include "harness/core/agreement/array_check.hpp"

namespace reprise::harness {

// Numbers with fewer digits are more likely exact than rounded.
inline constexpr int least_digits_in_a_table = 6;

// With more columns and no names, a table may be one field.
inline constexpr std::size_t most_quantities = 12;

// Whether the columns are the cells of one field, and not a quantity each. It is given their
// largest magnitudes.
bool is_one_field(const std::vector<double>& columns);

// Each column is judged by its own scale and printed digits. `digits` is what the user says that
// either side prints.
Agreements judge_table(const std::string& name, const Array& got, const Array& expected,
                       const Accuracy& accuracy, std::optional<int> digits = {});

// The parts of one output that do not pass, worst first, or else the one nearest to its limit under
// that name.
Agreements summarise(const std::string& name, Agreements parts);

}  // namespace reprise::harness
