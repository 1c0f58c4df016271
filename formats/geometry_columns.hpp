// Columns of a table that hold vectors or angles.
#pragma once

#include "formats/table.hpp"

namespace reprise::harness {

// A column for each axis, with that letter after the name, and before or after each synonym.
void add_vector_columns(std::vector<TableColumn>& columns, const std::string& name,
                        const char* synonyms, PhysicalQuantity quantity, const std::string& unit);

// In radians. `angle_unit` is rad, deg or empty, and counts if the table states no unit. Throws
// InputError for angles of no known unit that can hardly be radians.
std::vector<double> angles_in(const InputTable& table, std::size_t column, const std::string& path,
                              const std::string& angle_unit);

}  // namespace reprise::harness
