// What a program printed: a table, or else a log. All parts are views of the text.
#pragma once

#include "formats/text.hpp"

namespace reprise::harness {

inline constexpr char number_mark = '\1';

// A line of a log.
struct Sentence {
  explicit Sentence(std::string_view line);

  bool is_all_numbers() const;

  std::string words;  // Without spaces, and with a mark where each number stood.
  std::vector<std::string_view> numbers;
};

struct CellTable {
  std::vector<TextLine> headings;       // The titles above it, and its comments.
  std::vector<std::string_view> names;  // Empty without a header.
  std::vector<std::vector<std::string_view>> columns;
  std::vector<std::size_t> row_lines;
};

// Empty unless, below a few titles, every line has the same count of cells. Words make a table
// only under a header: otherwise each line may be about another quantity.
std::optional<CellTable> table_in(const std::vector<TextLine>& lines);

}  // namespace reprise::harness
