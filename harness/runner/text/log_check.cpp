#include "harness/runner/text/log_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/runner/text/series.hpp"
#include "harness/runner/text/table_check.hpp"

namespace reprise::harness {
namespace {

using std::string_view;

constexpr int least_digits_in_a_log = 4;
constexpr const char* how_to_ignore = "--ignore PATTERN leaves out such lines";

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
    std::vector<CellSeries> columns(
        expected.width == got.width ? std::max<std::size_t>(1, got.width) : 1, {name_});
    for (std::size_t i = 0; i < expected.numbers.size(); ++i)
      append(columns[i % columns.size()], got, expected, i);
    add_columns(name_, std::move(columns), all);
  }

  std::vector<CellSeries> all;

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

  static void append(CellSeries& series, const Passage& got, const Passage& expected,
                     std::size_t i) {
    series.got.push_back(got.numbers[i]);
    series.expected.push_back(expected.numbers[i]);
    series.lines.push_back(expected.lines[i]);
  }

  const std::string& name_;
  std::map<string_view, std::vector<std::size_t>>
      known_;  // By its words, the series of each number of a line.
};

}  // namespace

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

}  // namespace reprise::harness
