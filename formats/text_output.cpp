#include "formats/text_output.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "harness/core/support/printed.hpp"

namespace reprise::harness {
namespace {

using std::string_view;

constexpr std::size_t most_title_lines = 10;

bool is_digit_at(string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

bool is_in_a_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Of the number that the text starts with, or 0.
std::size_t length_of_number(string_view text) {
  const auto is_one_of = [&](std::size_t at, string_view letters) {
    return at < text.size() && letters.find(text[at]) != string_view::npos;
  };
  const auto past_digits = [&](std::size_t at) {
    while (is_digit_at(text, at)) ++at;
    return at;
  };
  const std::size_t start = is_one_of(0, "+-") ? 1 : 0;
  if (is_one_of(start, "nNiI")) {
    const std::size_t end =
        std::find_if_not(text.begin() + start, text.end(), is_in_a_word) - text.begin();
    return printed_number(text.substr(0, end)) ? end : 0;
  }
  std::size_t end = past_digits(start);
  const bool has_point = is_one_of(end, ".") && (end > start || is_digit_at(text, end + 1));
  if (has_point) end = past_digits(end + 1);
  if (end == start) return 0;
  const std::size_t exponent = end + (is_one_of(end + 1, "+-") ? 2 : 1);
  if (is_one_of(end, "eEdD") && is_digit_at(text, exponent)) return past_digits(exponent);
  const bool is_fortrans = has_point && is_one_of(end, "+-") && past_digits(end + 1) == end + 4 &&
                           !is_one_of(end + 4, ".");
  return is_fortrans ? end + 4 : end;
}

// Unlike is_number, this takes no comment: an output's words count.
bool is_printed_number(string_view cell) {
  return printed_number(cell).has_value();
}

bool is_header(const Cells& cells) {
  const auto missing = std::ranges::count_if(cells, is_missing_cell);
  const auto is_value = [](string_view cell) { return is_printed_number(trimmed(cell, ",")); };
  return std::ranges::none_of(cells, is_value) && missing <= 1 && missing < std::ssize(cells);
}

// As "t=0.5" or "1.25-2.50" does. Only a log's reading would compare it as a number.
bool hides_a_number(string_view cell) {
  return !std::ranges::all_of(Sentence(cell).numbers, is_printed_integer);
}

class TableReader {
 public:
  TableReader(const std::vector<TextLine>& lines, char separator) : separator_(separator) {
    for (const TextLine& line : lines) {
      if (line.text.find_first_not_of(std::array{separator, ' ', '\0'}.data()) == string_view::npos)
        continue;
      (line.is_comment() ? table_.headings : rows_).push_back(line);
    }
  }

  std::optional<CellTable> read() {
    if (rows_.empty()) return std::nullopt;
    width_ = cells_of(rows_.back()).size();
    std::size_t first = std::min(rows_.size(), most_title_lines + 2);
    while (first > 0 && cells_of(rows_[first - 1]).size() == width_) --first;
    first = take_header(first);
    if (first > most_title_lines + 1 || first == rows_.size()) return std::nullopt;
    for (const TextLine& title : std::span(rows_).first(first)) {
      if (title.number == header_line_) continue;
      const auto numbers = std::ranges::count_if(cells_of(title), is_printed_number);
      if (2 * numbers > std::ssize(cells_)) return std::nullopt;
      table_.headings.push_back(title);
    }
    if (!take_rows(std::span(rows_).subspan(first))) return std::nullopt;
    return std::move(table_);
  }

 private:
  const Cells& cells_of(const TextLine& line) {
    split_cells(line.text, separator_, cells_);
    return cells_;
  }

  // Returns the first row of data. A spreadsheet pads a title with empty cells, and between spaces
  // a title may have as many words as the header.
  std::size_t take_header(std::size_t first) {
    const std::size_t top = first;
    for (std::size_t row = top; row < std::min(rows_.size(), top + most_title_lines); ++row) {
      if (std::ranges::any_of(cells_of(rows_[row]), is_printed_number)) break;
      if (!is_header(cells_)) continue;
      table_.names = cells_;
      header_line_ = rows_[row].number;
      first = row + 1;
      if (separator_ != ' ') break;
    }
    if (first == top) take_commented_header(rows_[top].number);
    return first;
  }

  // As numpy.savetxt writes it.
  void take_commented_header(std::size_t first_line) {
    auto comment = std::ranges::lower_bound(table_.headings, first_line, {}, &TextLine::number);
    if (comment == table_.headings.begin()) return;
    --comment;
    if (cells_of({comment->text.substr(1)}).size() != width_ || !is_header(cells_) ||
        std::ranges::any_of(cells_, hides_a_number))
      return;
    table_.names = cells_;
    table_.headings.erase(comment);
  }

  bool take_rows(std::span<const TextLine> rows) {
    table_.columns.resize(width_);
    for (Cells& column : table_.columns) column.reserve(rows.size());
    bool has_numbers = false;
    for (const TextLine& row : rows) {
      if (cells_of(row).size() != width_) return false;
      table_.row_lines.push_back(row.number);
      for (std::size_t column = 0; const string_view cell : cells_) {
        table_.columns[column++].push_back(cell);
        if (is_printed_number(cell)) {
          has_numbers = true;
        } else if (!is_missing_cell(cell) && (hides_a_number(cell) || table_.names.empty())) {
          return false;
        }
      }
    }
    return has_numbers;
  }

  char separator_;
  std::vector<TextLine> rows_;
  std::size_t width_ = 0;
  std::size_t header_line_ = 0;
  Cells cells_;
  CellTable table_;
};

}  // namespace

Sentence::Sentence(string_view line) {
  for (std::size_t at = 0; at < line.size();) {
    const bool has_sign = line[at] == '-' || line[at] == '+';
    const bool may_start =
        at == 0 || has_sign || (!is_in_a_word(line[at - 1]) && line[at - 1] != '.');
    if (const std::size_t length = may_start ? length_of_number(line.substr(at)) : 0) {
      numbers.push_back(line.substr(at, length));
      words += number_mark;
      at += length;
      continue;
    }
    if (!is_space(line[at])) words += line[at] == number_mark ? '?' : line[at];
    ++at;
  }
}

bool Sentence::is_all_numbers() const {
  return !numbers.empty() && words.find_first_not_of("\1,;\"") == std::string::npos;
}

std::optional<CellTable> table_in(const std::vector<TextLine>& lines) {
  const char separator = separator_of(lines);
  std::optional<CellTable> table = TableReader(lines, separator).read();
  // Tabs may only align what spaces part.
  return table || separator == ' ' ? table : TableReader(lines, ' ').read();
}

}  // namespace reprise::harness
