// Text files, their lines, and the cells of a line.
#pragma once

#include <limits>
#include <optional>
#include <span>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

inline constexpr std::uintmax_t max_text_bytes = 1 << 30;

// UTF-8, plain or in gzip, without its byte order mark. Throws InputError.
std::string read_text(const Path& path, std::uintmax_t max_bytes = max_text_bytes);

struct TextLine {
  std::string_view text;  // Without spaces at its ends. A tab there may part an empty cell.
  std::size_t number = 0;

  // A spreadsheet's error, such as #DIV/0!, is none.
  bool is_comment() const;
};

// Those that are not blank, whatever their ends, up to `most` of them.
std::vector<TextLine> lines_of(std::string_view text,
                               std::size_t most = std::numeric_limits<std::size_t>::max());

using Cells = std::vector<std::string_view>;

inline constexpr auto is_space = [](char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
};
std::string_view trimmed(std::string_view text, std::string_view blanks = " \t\n\v\f\r");
// The parts that are not empty.
Cells words_of(std::string_view text, std::string_view separators = " \t");

// A space stands for any run of blanks, and a comment may then end the line. Quotes are removed.
void split_cells(std::string_view line, char separator, Cells& cells);
// What most of the last rows of numbers have between their cells: ; tab | , or a space.
char separator_of(std::span<const TextLine> lines);

// Empty, NA and the like.
bool is_missing_cell(std::string_view cell);
// A comment may follow it.
std::optional<double> number_in(std::string_view cell);
inline bool is_number(std::string_view cell) {
  return number_in(cell).has_value();
}
// Also true of one that is damaged or missing, but not of an empty cell.
bool resembles_number(std::string_view cell);
std::string why_no_number(std::string_view cell);

}  // namespace reprise::harness
