#include "harness/arrays/text_table.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "formats/printed.hpp"
#include "formats/text_output.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/lines.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness {
namespace {

// A Fortran field that a negative number fills leaves no space before it: 1.25-2.50
std::string with_numbers_apart(const std::string& line) {
  std::string parted;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '-' && i > 0 && boost::is_digit()(line[i - 1])) {
      const std::size_t next = line.find_first_not_of("0123456789", i + 1);
      if (next != std::string::npos && (line[next] == '.' || line[next] == ',')) parted += ' ';
    }
    parted += line[i];
  }
  return parted;
}

// Within quotes, or between semicolons or tabs, a comma is a part of its number.
std::vector<std::string> words_of(std::string line) {
  line = boost::trim_copy(line.substr(0, line.find_first_of("#!")));
  const bool commas_separate = line.find_first_of(";\t") == std::string::npos ||
                               line.find('.') != std::string::npos ||
                               line.find(",\t") != std::string::npos;
  bool quoted = false;
  for (char& letter : line) {
    quoted ^= letter == '"';
    letter = letter == '"' ? ' ' : letter == ',' && commas_separate && !quoted ? ';' : letter;
  }
  line = with_numbers_apart(line);
  boost::trim_right_if(line, boost::is_any_of("; \t"));
  std::vector<std::string> fields;
  boost::split(fields, line, boost::is_any_of(";"));
  std::vector<std::string> words;
  for (const std::string& field : line.empty() ? std::vector<std::string>() : fields) {
    std::vector<std::string> parts;
    boost::split(parts, boost::trim_copy(field), boost::is_space(), boost::token_compress_on);
    words.insert(words.end(), parts.begin(), parts.end());
  }
  return words;
}

// Such a cell would pass for a comment, and its row would be lost.
bool has_spreadsheet_error(std::string_view line) {
  line.remove_prefix(std::min(line.find('#'), line.size()));
  return std::ranges::any_of(
      std::array{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"},
      [&](const char* error) { return line.starts_with(error); });
}

TextTable read_numbers(const Path& path, std::optional<std::size_t>& doubtful_line) {
  LineReader lines(path, max_text_bytes);
  std::vector<double> values;
  std::set<std::int64_t> widths;
  std::vector<std::string> lines_above;
  DecimalMarks marks;
  while (const std::optional<std::string> line = lines.next()) {
    if (line->empty()) continue;
    if (has_spreadsheet_error(*line)) {
      throw InputError(fmt::format("{}, line {}: a cell holds a spreadsheet's error", path.string(),
                                   lines.number()));
    }
    const std::vector<std::string> words = words_of(*line);
    const auto stray =
        std::ranges::find_if(words, [](const std::string& word) { return !printed_number(word); });
    const bool is_banner = line->starts_with("***") &&
                           line->find_first_of("0123456789") == std::string::npos && values.empty();
    const bool overflowed = stray != words.end() && stray->starts_with("***") && !is_banner;
    const auto numbers = std::ranges::count_if(
        words, [](const std::string& word) { return printed_number(word).has_value(); });
    const bool is_missing = words.size() == 1 && same_name(words[0], "n/a");
    const bool is_heading =
        values.empty() && !overflowed && !is_missing && 2 * numbers <= std::ssize(words);
    if (is_heading && !words.empty()) {
      const bool is_pair = words.size() == 2 && line->find_first_of(",;\t") != std::string::npos;
      doubtful_line = is_pair && numbers > 0 ? std::optional(lines.number()) : std::nullopt;
    }
    if (is_heading) lines_above.push_back(*line);
    if (words.empty() || is_heading) continue;
    if (stray != words.end()) {
      throw InputError(
          fmt::format("{}, line {}: {}", path.string(), lines.number(),
                      overflowed       ? "asterisks, where a number did not fit its Fortran format"
                      : stray->empty() ? "a value is missing"
                                       : fmt::format("'{:.40}' is not a number", *stray)));
    }
    widths.insert(std::ssize(words));
    for (const std::string& word : words) {
      values.push_back(*printed_number(word));
      marks.note(word);
    }
  }
  if (values.empty()) {
    throw InputError(fmt::format(
        "'{}' holds no rows of numbers; a line with as many words as numbers is a heading",
        path.string()));
  }
  marks.require_clear(path);
  const std::int64_t count = std::ssize(values);
  return {Array::of<double>(
              widths.size() == 1 ? Shape{count / *widths.begin(), *widths.begin()} : Shape{count},
              values),
          lines_above, marks};
}

}  // namespace

TextTable read_text_table(const Path& path) {
  std::optional<std::size_t> unused;
  return read_numbers(path, unused);
}

TextTable read_text_pairs(const Path& path) {
  std::optional<std::size_t> doubtful_line;
  TextTable table = read_numbers(path, doubtful_line);
  if (!doubtful_line) return table;
  throw InputError(
      fmt::format("{}, line {}: only one cell is a number; mend the row, or start a heading with #",
                  path.string(), *doubtful_line));
}

std::string format_text_table(const Array& matrix) {
  std::string text;
  for (std::int64_t i = 0; i < matrix.spec().count(); ++i) {
    text += fmt::format("{}{}", matrix.at(i).real(),
                        (i + 1) % matrix.spec().shape[1] == 0 ? '\n' : ' ');
  }
  return text;
}

}  // namespace reprise::harness
