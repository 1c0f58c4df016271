#include "harness/agreement/text_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "formats/text_output.hpp"
#include "harness/agreement/table_check.hpp"
#include "harness/support/host.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness {
namespace {

using std::string_view;
using Cells = std::vector<string_view>;
using Lines = std::vector<TextLine>;

constexpr int least_digits_in_a_log = 4;
constexpr int least_digits_in_doubt = 3;
constexpr std::size_t most_named_rows = 200;
constexpr int digits_of_single = 9;
constexpr const char* how_to_ignore = "--ignore PATTERN leaves out such lines";

std::string in_quotes(string_view text) {
  return fmt::format("'{}'", printable(std::string(text.substr(0, 100))));
}

// Without a plus or leading zeros, so that those of any length compare exactly.
std::pair<bool, string_view> integer_of(string_view word) {
  const string_view digits = word.substr(std::min(word.find_first_not_of("+-0"), word.size()));
  return {word.starts_with('-') && !digits.empty(), digits};
}

bool is_same_word(string_view a, string_view b) {
  return a == b || (same_name(a, b) && (same_name(a, "true") || same_name(a, "false")));
}

// The cells that hold one quantity, on both sides.
struct Series {
  std::string name;
  Cells got;
  Cells expected;
  std::vector<std::size_t> lines;  // Of the expected file, for each row.
  std::size_t width = 1;           // Of a field.
};

Agreement judge_series(const Series& series, Accuracy accuracy, int least_digits) {
  const Place place = [&](std::int64_t cell) {
    return fmt::format(
        "{}, line {}{},", series.name, series.lines[cell / series.width],
        series.width == 1 ? "" : fmt::format(", column {}", cell % series.width + 1));
  };
  const auto count = std::ssize(series.expected);
  const auto width = static_cast<std::int64_t>(series.width);
  const Array got({DType::f64, width == 1 ? Shape{count} : Shape{count / width, width}});
  const Array expected(got.spec());
  accuracy.holds_counts = std::ranges::all_of(series.expected, [](string_view cell) {
    return is_printed_integer(cell) || !printed_number(cell);
  });
  bool has_a_count = false;
  for (std::int64_t i = 0; i < count; ++i) {
    const string_view ours = series.got[i];
    const string_view theirs = series.expected[i];
    const auto value_of = [](string_view cell) {
      const std::optional<double> number = printed_number(cell);
      return number || !is_missing_cell(cell) ? number : NAN;
    };
    const std::optional<double> wanted = value_of(theirs);
    const std::optional<double> found = ours == theirs ? wanted : value_of(ours);
    const bool are_counts = accuracy.holds_counts && !accuracy.allowance.is_set() &&
                            is_printed_integer(ours) && is_printed_integer(theirs);
    if (are_counts ? integer_of(ours) != integer_of(theirs)
                   : (!found || !wanted || std::isnan(*found) != std::isnan(*wanted)) &&
                         !is_same_word(ours, theirs))
      return mismatch(series.name, fmt::format("{} is {}, expected {}", place(i), in_quotes(ours),
                                               in_quotes(theirs)));
    has_a_count |= wanted != 0;
    got.values<double>()[i] = found.value_or(NAN);
    expected.values<double>()[i] = wanted.value_or(NAN);
  }
  accuracy.holds_counts &= has_a_count;
  accuracy.printed = resolution_of(series.expected, least_digits);
  accuracy.may_be_single &=
      accuracy.printed.digits > 0 && accuracy.printed.digits <= digits_of_single;
  if (count == 1 && series.got == series.expected)  // A log may have a million such.
    return {.check = {.name = series.name, .error = 0, .passed = true, .reason = "the same text"},
            .real_values = std::isnan(expected.at(0).real()) ? 0 : 1};
  const auto judged = [&] {
    return judge_array(series.name, in_memory("", got), in_memory("", expected), accuracy, place);
  };
  Agreement agreement = judged();
  if (!agreement.check.passed) {
    const Resolution ours = resolution_of(series.got, least_digits_in_doubt);
    const Resolution theirs = resolution_of(series.expected, least_digits_in_doubt);
    accuracy.printed_by_port = ours.step >= theirs.step ? ours : theirs;
    agreement = judged();
  }
  if (accuracy.holds_counts) agreement.real_values = count;
  return agreement;
}

double largest_of(const Cells& cells) {
  double largest = 0;
  for (const string_view cell : cells)
    largest = std::max(largest, std::abs(printed_number(cell).value_or(0)));
  return largest;
}

// Columns without names, which may be those of one field.
void add_columns(const std::string& name, std::vector<Series> columns, std::vector<Series>& all) {
  std::vector<double> sizes;
  sizes.reserve(columns.size());
  for (const Series& column :
       std::span(columns).first(columns.size() > most_quantities ? columns.size() : 0))
    sizes.push_back(largest_of(column.expected));
  if (!is_one_field(sizes)) {
    std::ranges::move(columns, std::back_inserter(all));
    return;
  }
  Series& field = all.emplace_back(
      Series{.name = name, .lines = columns.front().lines, .width = columns.size()});
  for (std::size_t row = 0; row < field.lines.size(); ++row) {
    for (const Series& column : columns) {
      field.got.push_back(column.got[row]);
      field.expected.push_back(column.expected[row]);
    }
  }
}

Agreements judge_all(const std::vector<Series>& all, const Accuracy& accuracy, int least_digits) {
  Agreements parts(all.size());
  const auto judge = [&](std::int64_t i) {
    parts[i] = judge_series(all[i], accuracy, least_digits);
  };
  const bool is_long = !all.empty() && all.front().expected.size() > 10000;
  if (is_long) parallel_for(std::ssize(all), judge);
  for (std::int64_t i = 0; !is_long && i < std::ssize(all); ++i) judge(i);
  return parts;
}

// A line with words, or a run of lines that hold only numbers, which may wrap anywhere.
struct Passage {
  TextLine start;
  std::string words;
  Cells numbers;
  std::vector<std::size_t> lines;  // Of each number.
  std::size_t width = 0;           // Of a run whose lines are all equally long.
};

std::vector<Passage> passages_of(const Lines& lines) {
  std::vector<Passage> passages;
  for (const TextLine& line : lines) {
    const Sentence sentence(line.text);
    if (!sentence.is_all_numbers()) {
      passages.push_back({line, sentence.words});
    } else if (passages.empty() || !passages.back().words.empty()) {
      passages.push_back({.start = line, .width = sentence.numbers.size()});
    }
    Passage& passage = passages.back();
    if (passage.width != sentence.numbers.size()) passage.width = 0;
    passage.numbers.insert(passage.numbers.end(), sentence.numbers.begin(), sentence.numbers.end());
    passage.lines.resize(passage.numbers.size(), line.number);
  }
  return passages;
}

std::vector<std::size_t> lengths_of(const Passage& passage) {
  std::vector<std::size_t> lengths;
  for (std::size_t i = 0; i < passage.lines.size(); ++i) {
    if (i == 0 || passage.lines[i] != passage.lines[i - 1]) lengths.push_back(0);
    ++lengths.back();
  }
  return lengths;
}

// A list that wraps has full lines, and then one short one.
bool is_ragged(const Passage& passage) {
  const std::vector<std::size_t> lengths = lengths_of(passage);
  return std::set(lengths.begin(), lengths.end()).size() > 2 ||
         (!lengths.empty() && lengths.front() < std::ranges::max(lengths));
}

// The numbers at one place in lines of the same words are one quantity.
class LogReader {
 public:
  explicit LogReader(const std::string& name) : name_(name) {}

  void add(const Passage& got, const Passage& expected) {
    if (!expected.words.empty()) {
      std::vector<std::size_t>& places = known_[expected.words];
      if (places.empty()) places = new_places(expected.words);
      for (std::size_t i = 0; i < expected.numbers.size(); ++i)
        append(all[places[i]], got, expected, i);
      return;
    }
    std::vector<Series> columns(
        expected.width == got.width ? std::max<std::size_t>(1, got.width) : 1, {name_});
    for (std::size_t i = 0; i < expected.numbers.size(); ++i)
      append(columns[i % columns.size()], got, expected, i);
    add_columns(name_, std::move(columns), all);
  }

  std::vector<Series> all;

 private:
  // A long list within a line is one quantity.
  std::vector<std::size_t> new_places(string_view words) {
    std::vector<std::size_t> places;
    for (std::size_t start = 0; (start = words.find(number_mark, start)) != string_view::npos;) {
      const std::size_t end = std::min(words.find_first_not_of("\1,;[]", start), words.size());
      const std::size_t length = std::ranges::count(words.substr(start, end - start), number_mark);
      for (std::size_t i = 0; i < length; ++i) {
        if (i == 0 || length <= most_quantities) all.push_back({name_});
        places.push_back(all.size() - 1);
      }
      start = end;
    }
    return places;
  }

  static void append(Series& series, const Passage& got, const Passage& expected, std::size_t i) {
    series.got.push_back(got.numbers[i]);
    series.expected.push_back(expected.numbers[i]);
    series.lines.push_back(expected.lines[i]);
  }

  const std::string& name_;
  std::map<string_view, std::vector<std::size_t>>
      known_;  // By its words, the series of each number of a line.
};

Agreements judge_log(const std::string& name, const Lines& got_lines, const Lines& expected_lines,
                     const Accuracy& accuracy) {
  const std::vector<Passage> got = passages_of(got_lines);
  const std::vector<Passage> expected = passages_of(expected_lines);
  LogReader reader(name);
  for (std::size_t i = 0; i < std::max(got.size(), expected.size()); ++i) {
    std::string difference;
    if (i == got.size()) {
      difference = fmt::format("ends before line {}, {}", expected[i].start.number,
                               in_quotes(expected[i].start.text));
    } else if (i == expected.size()) {
      difference = fmt::format("goes on at line {}, with {}", got[i].start.number,
                               in_quotes(got[i].start.text));
    } else if (got[i].words != expected[i].words) {
      difference = fmt::format("has {} at line {}, expected {}", in_quotes(got[i].start.text),
                               got[i].start.number, in_quotes(expected[i].start.text));
    } else if (got[i].numbers.size() != expected[i].numbers.size()) {
      return {mismatch(name, fmt::format("{} has {} numbers from line {} on, expected {}", name,
                                         got[i].numbers.size(), got[i].start.number,
                                         expected[i].numbers.size()))};
    }
    if (!difference.empty())
      return {mismatch(name, fmt::format("{} {}; {}", name, difference, how_to_ignore))};
    if (is_ragged(got[i]) && is_ragged(expected[i]) &&
        lengths_of(got[i]) != lengths_of(expected[i]))
      return {undecided(name, fmt::format("{} has rows of other lengths from line {} on; if they "
                                          "only wrap, print one number a line",
                                          name, got[i].start.number))};
    reader.add(got[i], expected[i]);
  }
  Agreements parts = judge_all(reader.all, accuracy, least_digits_in_a_log);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const TextLine& line = *std::ranges::lower_bound(expected_lines, reader.all[i].lines.front(),
                                                     {}, &TextLine::number);
    if (parts[i].check.passed || line.text.size() > 1000 || Sentence(line.text).is_all_numbers())
      continue;
    parts[i].diagnosis = {fmt::format("that is in a line like {}; if it is no result, {}",
                                      in_quotes(line.text), how_to_ignore)};
  }
  if (!expected.empty() && parts.empty())
    return {{.check = summarise(name, {}).front().check, .real_values = 1}};
  return parts;
}

// Titles and comments may be remarks, or results. One that only one side has is mostly a remark.
std::optional<Agreement> judge_headings(const std::string& name, const Lines& got,
                                        const Lines& expected, const Accuracy& accuracy) {
  static const LineFilter is_a_verdict(
      {"[Ee]rror|ERROR|[Ff]ail|FAIL|[Pp]assed|PASS|[Aa]bort|ABORT|[Dd]iverge|[Cc]onverge|SUCCESS|"
       "NaN"});
  const auto is_a_result = [&](const TextLine& line) {
    const Sentence sentence(line.text);
    return (!line.is_comment() &&
            (is_a_verdict(line.text) || sentence.words.find("=\1") != std::string::npos)) ||
           (!expected.empty() && !std::ranges::all_of(sentence.numbers, is_printed_integer));
  };
  if ((expected.empty() || got.empty()) &&
      std::ranges::none_of(expected.empty() ? got : expected, is_a_result))
    return std::nullopt;
  const Agreement worst = summarise(name, judge_log(name, got, expected, accuracy)).front();
  if (worst.check.passed) return std::nullopt;
  Agreement doubt = undecided(name + ", headings", "the headings differ: " + worst.check.detail);
  doubt.diagnosis = worst.diagnosis;
  return doubt;
}

// A short table of names with one value each holds another quantity in each row.
void part_named_rows(std::vector<Series>& columns) {
  const auto is_numbers = [](const Series& column) {
    return std::ranges::any_of(column.expected,
                               [](string_view cell) { return printed_number(cell).has_value(); });
  };
  if (columns.size() < 2 || columns.front().lines.size() > most_named_rows ||
      is_numbers(columns.front()) || std::ranges::count_if(columns, is_numbers) != 1)
    return;
  const auto found = std::ranges::find_if(columns, is_numbers);
  const Series values = *found;
  columns.erase(found);
  for (std::size_t row = 0; row < values.lines.size(); ++row)
    columns.push_back(
        {values.name, {values.got[row]}, {values.expected[row]}, {values.lines[row]}});
}

Agreements judge_cells(const std::string& name, CellTable got, CellTable expected,
                       const Accuracy& accuracy, const LineFilter& is_ignored) {
  if (got.row_lines.size() != expected.row_lines.size())
    return {mismatch(name, fmt::format("{} has {} rows, expected {}", name, got.row_lines.size(),
                                       expected.row_lines.size()))};
  std::vector<Series> columns;
  std::vector<bool> is_taken(got.columns.size());
  const bool by_name = !got.names.empty() && !expected.names.empty();
  for (std::size_t column = 0; column < expected.columns.size(); ++column) {
    if (!expected.names.empty() && is_ignored(expected.names[column])) continue;
    const std::string label =
        expected.names.empty() ? fmt::to_string(column + 1) : in_quotes(expected.names[column]);
    std::size_t found = by_name ? got.names.size() : column;
    // T and t may both be there.
    for (std::size_t other = got.names.size(); by_name && other-- > 0;) {
      const bool has_exact = found < got.names.size() && got.names[found] == expected.names[column];
      if (!is_taken[other] && (got.names[other] == expected.names[column] ||
                               (!has_exact && same_name(got.names[other], expected.names[column]))))
        found = other;
    }
    if (found == got.columns.size() && expected.names[column].empty())
      continue;  // An index, or a last comma.
    if (found == got.columns.size())
      return {mismatch(name, fmt::format("{} has no column {}, but {}", name, label,
                                         in_quotes(fmt::to_string(fmt::join(got.names, ", ")))))};
    is_taken[found] = true;
    columns.push_back({fmt::format("{}, column {}", name, label), std::move(got.columns[found]),
                       std::move(expected.columns[column]), expected.row_lines});
  }
  part_named_rows(columns);
  std::vector<Series> all;
  if (expected.names.empty()) add_columns(name, std::exchange(columns, {}), all);
  Agreements parts =
      judge_all(expected.names.empty() ? all : columns, accuracy, least_digits_in_a_table);
  if (const auto headings = judge_headings(name, got.headings, expected.headings, accuracy))
    parts.push_back(*headings);
  return parts;
}

// A pattern that names a column does not take the header with it.
std::optional<CellTable> table_without(const Lines& all, const Lines& kept) {
  if (all.size() == kept.size()) return table_in(kept);
  const std::optional<CellTable> whole = table_in(all);
  if (!whole || whole->names.size() < 2) return table_in(kept);
  const auto starts = [](const TextLine& line) { return line.text.data(); };
  const TextLine& header =
      *std::prev(std::ranges::upper_bound(all, whole->names.front().data(), {}, starts));
  Lines lines;
  std::ranges::set_union(kept, std::array{header}, std::back_inserter(lines), {}, starts, starts);
  return table_in(lines);
}

}  // namespace

Agreements judge_text(const std::string& name, string_view got, string_view expected,
                      const Accuracy& accuracy, const LineFilter& is_ignored) {
  std::array<Lines, 2> lines;
  std::array<std::optional<CellTable>, 2> tables;
  const auto read = [&](std::int64_t side) {
    const Lines all = lines_of(side == 0 ? got : expected);
    lines[side].reserve(all.size());
    std::ranges::remove_copy_if(all, std::back_inserter(lines[side]), std::cref(is_ignored),
                                &TextLine::text);
    tables[side] = table_without(all, lines[side]);
  };
  if (expected.size() > 100000) parallel_for(2, read);
  for (std::int64_t side = 0; expected.size() <= 100000 && side < 2; ++side) read(side);

  auto& [ours, theirs] = tables;
  if (ours && theirs &&
      (ours->columns.size() == theirs->columns.size() ||
       (!ours->names.empty() && !theirs->names.empty())))
    return summarise(name,
                     judge_cells(name, std::move(*ours), std::move(*theirs), accuracy, is_ignored));
  return summarise(name, judge_log(name, lines[0], lines[1], accuracy));
}

}  // namespace reprise::harness
