// A table of inputs, as text or .npy. The caller declares its columns, and gets them in that order
// and in its own units. docs/files.md has the rules.
#pragma once

#include <span>

#include "formats/units.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

inline constexpr std::size_t max_table_rows = 1 << 25;

struct TableColumn {
  std::string name;
  std::string synonyms;  // With spaces between them, and each in lower-case letters alone.
  PhysicalQuantity quantity = PhysicalQuantity::none;
  std::string unit;          // Of the values that are returned, and of a file that states none.
  bool is_optional = false;  // Its cells may be empty too. Either gives NaN.
  bool needs_name = false;   // Under a header, neither its place nor a part of a heading will do.
  bool is_whole = false;
  std::string excluded;  // Words in the heading of another quantity, which it is never taken for.
  std::optional<std::size_t> usual_cell;  // In a format that has no header.
  std::string otherwise;                  // What a user can do in place of adding it.
};

// Where a column was found.
struct ColumnSource {
  std::optional<std::size_t> cell;
  std::string unit;  // As the file states it, if it does.
};

// Everything here throws InputError, with the file and the line.
class InputTable {
 public:
  InputTable(Path path, std::vector<TableColumn> columns);

  std::int64_t rows() const { return std::ssize(values_) / std::ssize(columns_); }
  std::span<const double> operator[](std::int64_t row) const {
    return std::span(values_).subspan(row * columns_.size(), columns_.size());
  }
  bool has(std::size_t column) const { return sources_[column].cell.has_value(); }
  const std::string& stated_unit(std::size_t column) const { return sources_[column].unit; }

  void require(bool holds, std::int64_t row, std::string_view otherwise) const;
  // For an optional column that is absent: another column of numbers may well be it.
  void require_no_stand_in(std::string_view names) const;

 private:
  void read_npy();
  void read_lines();
  void check_and_convert();
  void require_no_lent_unit(std::size_t column) const;

  Path path_;
  std::vector<TableColumn> columns_;
  std::vector<ColumnSource> sources_;
  std::vector<double> values_;
  std::vector<std::size_t> lines_;  // Of each row. Empty for .npy.
  std::string unused_heading_;
};

}  // namespace reprise::harness
