// What a program printed: a table, or else a log. All parts are views of the text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::harness {

inline constexpr std::uintmax_t max_text_bytes = 1 << 30;

struct TextLine {
  std::string_view text;  // Without spaces at its ends. A tab there may part an empty cell.
  std::size_t number = 0;

  bool is_comment() const { return text.starts_with('#') || text.starts_with('!'); }
};

// Those that are not blank.
std::vector<TextLine> lines_of(std::string_view text);

inline constexpr char number_mark = '\1';

// A line of a log.
struct Sentence {
  explicit Sentence(std::string_view line);

  bool is_all_numbers() const;

  std::string words;  // Without spaces, and with a mark where each number stood.
  std::vector<std::string_view> numbers;
};

// Empty, NA and the like.
bool is_missing_cell(std::string_view cell);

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
