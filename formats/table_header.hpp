// Which cell of a row holds each declared column, and in which unit.
#pragma once

#include "formats/table.hpp"
#include "formats/text.hpp"

namespace reprise::harness {

using TableColumns = std::span<const TableColumn>;

// Between blanks, a heading may have several words. Of the ways to split the line, this gives the
// first with `width` headings.
Cells headings_in(std::string_view line, char separator, std::size_t width);

class TableHeader {
 public:
  // Finds the columns that the headings name. There may be no headings.
  TableHeader(Cells headings, TableColumns columns);

  const Cells& headings() const { return headings_; }
  const std::vector<ColumnSource>& sources() const { return sources_; }
  std::size_t named() const;
  bool has_usual_order() const;

  // Whether the cells are a row of units under the headings. If so, they are taken.
  bool take_units(const Cells& cells);
  // Gives the other columns their places among the cells that hold numbers, and returns the cells
  // that are left. Throws InputError if that would be a guess.
  std::vector<std::size_t> place_the_rest(const std::vector<std::size_t>& numeric);

 private:
  Cells headings_;
  Cells units_;
  TableColumns columns_;
  std::vector<ColumnSource> sources_;
  std::string tie_;
};

// Throws InputError if a title says "in MeV" or "[ms]", and the column's heading has no unit.
void require_no_stray_unit(std::string_view title, const TableColumn& column);

}  // namespace reprise::harness
