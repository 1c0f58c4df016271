#include "formats/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>

#include "formats/gzip_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/printed.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::string_view;

constexpr string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_spreadsheet_error(string_view cell) {
  return cell.starts_with('#') &&
         std::ranges::any_of(
             std::array{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"},
             [&](const char* error) { return cell.starts_with(error); });
}

// A longer run of asterisks, or a shorter one, is a banner.
bool has_overflowed(string_view cell) {
  return cell.size() > 3 && cell.size() < 30 && cell.find_first_not_of('*') == string_view::npos;
}

// Between semicolons or tabs, a comma may be a decimal one. So a separator must leave a number,
// and no cell of several.
bool divides(string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  const auto is_several = [](string_view cell) {
    return !cell.empty() && !number_in(cell) &&
           std::ranges::all_of(words_of(cell, " \t,;"), is_number);
  };
  return (cells.size() > 1 || separator == ' ') && std::ranges::any_of(cells, is_number) &&
         std::ranges::none_of(cells, is_several);
}

}  // namespace

std::string read_text(const Path& path, std::uintmax_t max_bytes) {
  std::string text = read_unzipped(path, max_bytes);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\0') != std::string::npos)
    throw InputError(fmt::format("'{}' is not text in UTF-8", path.string()));
  return text;
}

bool TextLine::is_comment() const {
  return (text.starts_with('#') && !is_spreadsheet_error(text)) || text.starts_with('!');
}

std::vector<TextLine> lines_of(string_view text, std::size_t most) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<TextLine> lines;
  std::size_t feed = text.find('\n');  // Sought again only once it is passed.
  for (std::size_t number = 1; !text.empty() && lines.size() < most; ++number) {
    const std::size_t end = std::min({text.substr(0, feed).find('\r'), feed, text.size()});
    const string_view line = text.substr(0, end);
    const std::size_t used =
        std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    text.remove_prefix(used);
    if (feed != string_view::npos) feed = used > feed ? text.find('\n') : feed - used;
    if (!std::ranges::all_of(line, is_space)) lines.push_back({trimmed(line, " "), number});
  }
  return lines;
}

string_view trimmed(string_view text, string_view blanks) {
  const auto is_blank = [&](char letter) { return std::ranges::count(blanks, letter) > 0; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

Cells words_of(string_view text, string_view separators) {
  Cells words;
  for (std::size_t start = 0, end = 0;
       (start = text.find_first_not_of(separators, end)) != string_view::npos;) {
    end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

void split_cells(string_view line, char separator, Cells& cells) {
  cells.clear();
  const bool is_spaced = separator == ' ';
  for (std::size_t start = 0; start <= line.size();) {
    while (start < line.size() && is_space(line[start]) && (is_spaced || line[start] != separator))
      ++start;
    const string_view rest = line.substr(start);
    if (is_spaced && (rest.empty() || (!cells.empty() && TextLine{rest}.is_comment()))) return;
    std::size_t end = 0;
    while (rest.substr(end).starts_with('"') && rest.find('"', end + 1) != string_view::npos)
      end = rest.find('"', end + 1) + 1;
    const std::size_t quoted = end;
    while (end < rest.size() && (is_spaced ? !is_space(rest[end]) : rest[end] != separator)) ++end;
    start += end + 1;
    while (end > 0 && is_space(rest[end - 1])) --end;
    cells.push_back(end > 0 && end == quoted ? trimmed(rest.substr(1, end - 2))
                                             : rest.substr(0, end));
  }
}

char separator_of(std::span<const TextLine> lines) {
  constexpr std::array separators{';', '\t', '|', ',', ' '};
  constexpr int voters = 25;
  std::array<int, separators.size()> votes{};
  for (int voted = 0; const TextLine& line : lines | std::views::reverse) {
    if (line.is_comment()) continue;
    const string_view start = trimmed(line.text.substr(0, 4096));
    const auto* found =
        std::ranges::find_if(separators, [&](char each) { return divides(start, each); });
    if (found != separators.end()) ++votes[found - separators.begin()];
    if (++voted == voters) break;
  }
  return separators[std::ranges::max_element(votes) - votes.begin()];
}

bool is_missing_cell(string_view cell) {
  return cell.empty() ||
         std::ranges::any_of(std::array{"NA", "N/A", "#N/A", "<NA>", "null", "None", "--"},
                             [&](const char* word) { return same_name(cell, word); });
}

std::optional<double> number_in(string_view cell) {
  if (const std::optional<double> number = printed_number(cell)) return number;
  const std::size_t mark = cell.find_first_of("#!");
  if (mark == 0 || mark == string_view::npos || !is_space(cell[mark - 1])) return std::nullopt;
  return printed_number(trimmed(cell.substr(0, mark)));
}

bool resembles_number(string_view cell) {
  if (cell.empty()) return false;
  const auto count = [&](int (*is_of_kind)(int)) {
    return std::ranges::count_if(cell, [&](unsigned char each) { return is_of_kind(each) != 0; });
  };
  const bool has_a_slip = count(std::isalpha) <= 1 && count(std::isdigit) > 0 && cell.size() > 2;
  const bool starts_as_one = is_printed_integer(cell.substr(0, 1)) && count(std::isspace) == 0;
  return has_a_slip || starts_as_one || number_in(cell) || is_missing_cell(cell) || cell == "?" ||
         is_spreadsheet_error(cell) || has_overflowed(cell);
}

std::string why_no_number(string_view cell) {
  if (cell.empty()) return "a value is missing";
  if (is_spreadsheet_error(cell)) return "a cell holds a spreadsheet's error";
  if (cell.starts_with("***")) return "asterisks, where a number did not fit its Fortran format";
  return fmt::format("'{}' is not a number", printable(std::string(cell.substr(0, 40))));
}

}  // namespace reprise::harness
