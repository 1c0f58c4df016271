#include "formats/number_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/decimal_marks.hpp"
#include "formats/text_output.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

// Fortran leaves no blank before a negative number that fills its field: 1.25-2.50
void split_numbers(std::string_view line, char separator, Cells& cells) {
  split_cells(line, separator, cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (std::ranges::all_of(cells, is_number)) return;
  Cells parted;
  for (const std::string_view cell : cells) {
    const Sentence sentence(cell);
    const bool is_run = !number_in(cell) && sentence.is_all_numbers() &&
                        cell.find_first_of(". \t") != std::string_view::npos &&
                        cell.find_first_of(",;") == std::string_view::npos;
    std::ranges::copy(is_run ? sentence.numbers : Cells{cell}, std::back_inserter(parted));
  }
  cells = parted;
}

// With letters for the digits that they look like, or a stray mark in front: l.O, '1, ~2
bool is_mistyped_number(std::string_view cell) {
  std::string mended(cell.substr(std::min(cell.find_first_not_of("'`~=<>"), cell.size())));
  if (mended.find_first_of("0123456789.") == std::string::npos && mended.size() > 1) return false;
  std::ranges::replace_if(mended, [](char c) { return c == 'l' || c == 'I'; }, '1');
  std::ranges::replace_if(mended, [](char c) { return c == 'o' || c == 'O'; }, '0');
  return number_in(mended).has_value();
}

// Of the last line above a table of this width.
bool may_be_a_row(const Cells& cells, std::size_t width, NumberedTitles titles) {
  if (titles == NumberedTitles::refused) {
    return cells.size() >= width && cells.size() <= width + 1 &&
           std::ranges::any_of(cells, is_mistyped_number);
  }
  // A lone l or I, or I0, may well name a column.
  return cells.size() == width && std::ranges::all_of(cells, [](std::string_view cell) {
           return cell.find('.') != std::string_view::npos && is_mistyped_number(cell);
         });
}

}  // namespace

Array read_number_list(const Path& path, NumberedTitles titles) {
  const std::string text = read_text(path);
  const std::vector<TextLine> lines = lines_of(text);
  const char separator = separator_of(lines);
  std::vector<double> values;
  std::set<std::int64_t> widths;
  DecimalMarks marks;
  Cells cells;
  Cells heading;
  TextLine above;
  for (const TextLine& line : lines) {
    if (line.is_comment()) continue;
    split_numbers(line.text, separator, cells);
    if (cells.empty()) continue;
    if (values.empty() && 2 * std::ranges::count_if(cells, resembles_number) <= std::ssize(cells)) {
      heading = cells;
      above = line;
      continue;
    }
    if (values.empty() && may_be_a_row(heading, cells.size(), titles)) {
      throw InputError(fmt::format(
          "{}, line {}: '{}' may be a heading or a mistyped row; mend it, or put # before it",
          path.string(), above.number, printable(std::string(above.text.substr(0, 40)))));
    }
    widths.insert(std::ssize(cells));
    for (const std::string_view cell : cells) {
      const std::optional<double> number = number_in(cell);
      if (!number)
        throw InputError(
            fmt::format("{}, line {}: {}", path.string(), line.number, why_no_number(cell)));
      values.push_back(*number);
      marks.note(cell);
    }
  }
  if (values.empty()) {
    throw InputError(fmt::format(
        "'{}' holds no rows of numbers; a line with as many words as numbers is a heading",
        path.string()));
  }
  marks.require_clear(path, separator == ';' ? ';' : ',');  // Programs print 1.500 too.
  const std::int64_t count = std::ssize(values);
  return Array::of<double>(
      widths.size() == 1 ? Shape{count / *widths.begin(), *widths.begin()} : Shape{count}, values);
}

std::string format_number_list(const Array& matrix) {
  std::string text;
  for (std::int64_t i = 0; i < matrix.spec().count(); ++i) {
    text += fmt::format("{}{}", matrix.at(i).real(),
                        (i + 1) % matrix.spec().shape[1] == 0 ? '\n' : ' ');
  }
  return text;
}

}  // namespace reprise::harness
