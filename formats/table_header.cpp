#include "formats/table_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::size_t;
using std::string_view;

constexpr size_t longest_heading = 100;

bool is_among(string_view word, string_view words) {
  return std::ranges::any_of(words_of(words), [&](auto each) { return same_name(word, each); });
}

bool is_bracket(char letter) {
  return letter == '(' || letter == '[';
}

string_view unit_in(string_view text) {
  if (text.size() > 1 && is_bracket(text.front())) text = trimmed(text.substr(1, text.size() - 2));
  return is_among(text, "- t au a.u. arb arb.") || text.starts_with("arb") ? "" : text;
}

enum class Fit { none, by_unit, by_word, by_name_in_another_unit, by_name };

struct Match {
  Fit fit = Fit::none;
  string_view unit;
};

// "Photon energy (MeV)", "energy_MeV", "EnergyMeV" or "MeV".
class Heading {
 public:
  explicit Heading(string_view text) : name_(text.substr(0, longest_heading)) {
    for (size_t at = 0; at < name_.size() && (text.ends_with(')') || text.ends_with(']')); ++at) {
      if (!is_bracket(name_[at]) || (at > 0 && name_[at - 1] == '/')) continue;
      bracketed_ = unit_in(name_.substr(at));
      name_ = trimmed(name_.substr(0, at));
    }
    const auto is_letter = [](unsigned char each) { return each > 127 || std::isalnum(each) != 0; };
    for (size_t start = 0, end = 0; end < name_.size(); start = end) {
      if (!is_letter(name_[end++])) continue;
      while (end < name_.size() && is_letter(name_[end]) && !name_.substr(end).starts_with("°") &&
             !(name_[end - 1] >= 'a' && name_[end] >= 'A' && name_[end] <= 'Z'))
        ++end;
      words_.push_back(name_.substr(start, end - start));
    }
  }

  bool is_excluded(const TableColumn& column) const {
    return std::ranges::any_of(words_,
                               [&](string_view word) { return is_among(word, column.excluded); });
  }

  Match match(const TableColumn& column) const {
    if (is_excluded(column)) return {};
    Match best{.unit = bracketed_.empty() ? known_unit(column, 0) : bracketed_};
    if (!column.needs_name && unit_named(column.quantity, best.unit)) best.fit = Fit::by_unit;
    for (size_t first = 0; first < (column.needs_name ? 1 : words_.size()); ++first) {
      if (best.fit == Fit::by_unit && from(first) == best.unit) break;  // The e of eV is no name.
      std::string name;
      for (size_t next = first; next < words_.size();) {
        name += words_[next++];
        if (!is_among(name, column.name) && !is_among(name, column.synonyms)) continue;
        const Match found = match_after(column, first == 0, next);
        if (found.fit >= best.fit) best = found;
      }
    }
    return best;
  }

 private:
  string_view from(size_t word) const {
    return word < words_.size() ? name_.substr(words_[word].data() - name_.data()) : "";
  }

  // Words may come before it, but no number.
  string_view known_unit(const TableColumn& column, size_t word) const {
    for (; word < words_.size() && !resembles_number(words_[word]); ++word)
      if (unit_named(column.quantity, from(word))) return from(word);
    return {};
  }

  // One more word after a name is taken for a unit, so that an unknown one is refused.
  Match match_after(const TableColumn& column, bool name_is_first, size_t next) const {
    if (next + 1 < words_.size() && same_name(words_[next], "in")) ++next;
    const string_view rest = from(next);
    const string_view known = known_unit(column, next);
    const bool is_plain =
        rest.empty() || rest == known ||
        is_among(rest, "value values list table bin mid centre center stamp coefficient total");
    const bool may_be_unit = !is_plain && known.empty() &&
                             column.quantity != PhysicalQuantity::none &&
                             rest.find(' ') == string_view::npos;
    const string_view unit = !bracketed_.empty() ? bracketed_ : may_be_unit ? rest : known;
    if (!name_is_first || !is_plain)
      return {column.needs_name && column.is_optional ? Fit::none : Fit::by_word, unit};
    const bool is_foreign = !unit.empty() && column.quantity != PhysicalQuantity::none &&
                            !unit_named(column.quantity, unit);
    return {is_foreign ? Fit::by_name_in_another_unit : Fit::by_name, unit};
  }

  string_view name_;
  string_view bracketed_;
  Cells words_;
};

// A bracket stays with the word before it. With `by_gaps`, so does a word after one space.
Cells joined(const Cells& words, bool by_gaps) {
  Cells headings;
  int depth = 0;
  for (const string_view word : words) {
    const string_view last = headings.empty() ? "" : headings.back();
    const bool is_open = !last.empty() && !last.ends_with(')') && !last.ends_with(']');
    const bool is_near = is_open && word.begin() == last.end() + 1 && *last.end() == ' ';
    if (depth > 0 || (is_open && !word.empty() && is_bracket(word[0])) || (by_gaps && is_near)) {
      headings.back() = {last.begin(), word.end()};
    } else {
      headings.push_back(word);
    }
    for (const char letter : word)
      depth += is_bracket(letter) ? 1 : letter == ')' || letter == ']' ? -1 : 0;
  }
  return headings;
}

}  // namespace

Cells headings_in(string_view line, char separator, size_t width) {
  line.remove_prefix(std::min(line.find_first_not_of("#!%"), line.size()));
  Cells cells;
  for (const char each : {separator, ';', ',', '\t', '|'}) {
    if (each == ' ') continue;
    split_cells(line, each, cells);
    const bool is_split = cells.size() > 1 && each == separator;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (is_split || (width > 1 && cells.size() == width)) return cells;
  }
  split_cells(line, ' ', cells);
  const Cells by_gaps = joined(cells, true);
  return by_gaps.size() == width ? by_gaps : joined(cells, false);
}

// The best fits are served first. Of two headings that fit a column equally, neither gets it.
TableHeader::TableHeader(Cells headings, TableColumns columns)
    : headings_(std::move(headings)), columns_(columns), sources_(columns.size()) {
  const std::vector<Heading> parsed(headings_.begin(), headings_.end());
  std::vector<std::vector<Match>> matches(columns.size());
  for (size_t column = 0; column < columns.size(); ++column)
    for (const Heading& heading : parsed) matches[column].push_back(heading.match(columns[column]));
  std::vector<bool> is_settled(columns.size());
  for (const Fit fit : {Fit::by_name, Fit::by_name_in_another_unit, Fit::by_word, Fit::by_unit}) {
    for (size_t column = 0; column < columns.size(); ++column) {
      std::vector<size_t> cells;
      for (size_t cell = 0; cell < parsed.size() && !is_settled[column]; ++cell) {
        if (matches[column][cell].fit == fit &&
            std::ranges::count(sources_, cell, &ColumnSource::cell) == 0)
          cells.push_back(cell);
      }
      if (cells.empty()) continue;
      is_settled[column] = true;
      if (cells.size() == 1)
        sources_[column] = {cells[0], std::string(matches[column][cells[0]].unit)};
      if (cells.size() > 1 && tie_.empty())
        tie_ = fmt::format("both '{}' and '{}' could be the column {}; rename one",
                           headings_[cells[0]], headings_[cells[1]], columns[column].name);
    }
  }
}

size_t TableHeader::named() const {
  return sources_.size() -
         std::ranges::count(sources_, std::optional<size_t>(), &ColumnSource::cell);
}

bool TableHeader::has_usual_order() const {
  std::vector<size_t> cells;
  for (const ColumnSource& source : sources_)
    if (source.cell) cells.push_back(*source.cell);
  return std::ranges::is_sorted(cells);
}

bool TableHeader::take_units(const Cells& cells) {
  const auto is_unit = [&](string_view cell) {
    return !cell.empty() &&
           (cell == "-" || is_bracket(cell[0]) || std::ranges::any_of(columns_, [&](auto& column) {
              return unit_named(column.quantity, cell).has_value();
            }));
  };
  if (std::ranges::any_of(cells, resembles_number) || std::ranges::none_of(cells, is_unit))
    return false;
  units_ = cells;
  return true;
}

std::vector<size_t> TableHeader::place_the_rest(const std::vector<size_t>& numeric) {
  for (size_t column = 0; column < columns_.size() && headings_.empty(); ++column)
    sources_[column].cell = columns_[column].usual_cell;
  std::vector<size_t> left;  // A blank heading is that of an index.
  std::ranges::copy_if(numeric, std::back_inserter(left), [&](size_t cell) {
    return std::ranges::count(sources_, cell, &ColumnSource::cell) == 0 &&
           (cell >= headings_.size() || !headings_[cell].empty());
  });
  const bool has_an_order = !std::ranges::all_of(columns_, &TableColumn::needs_name);
  std::vector<size_t> lacking;
  std::vector<size_t> needed;
  for (size_t column = 0; column < columns_.size(); ++column) {
    if (sources_[column].cell) continue;
    if (!columns_[column].is_optional) needed.push_back(column);
    if (!columns_[column].needs_name || (headings_.empty() && has_an_order))
      lacking.push_back(column);
  }
  const std::vector<size_t>& placed = lacking.size() == left.size() ? lacking : needed;
  bool fits = placed.size() == left.size() && std::ranges::includes(lacking, needed);
  for (size_t i = 0; fits && i < placed.size(); ++i)
    fits = left[i] >= headings_.size() ||
           !Heading(headings_[left[i]]).is_excluded(columns_[placed[i]]);
  for (size_t i = 0; fits && i < placed.size(); ++i) {
    const string_view heading = left[i] < headings_.size() ? headings_[left[i]] : "";
    sources_[placed[i]] = {left[i], std::string(Heading(heading).match(columns_[placed[i]]).unit)};
  }
  const bool is_clear = fits && (has_usual_order() || (columns_.size() == 2 && tie_.empty()));
  if (!tie_.empty() && (!is_clear || placed.empty())) throw InputError(printable(tie_));
  if (!is_clear && !needed.empty()) {
    const TableColumn& first = columns_[needed[0]];
    if (!has_an_order) throw InputError("it needs a header that names " + first.name);
    std::vector<std::string> names;
    for (const TableColumn& column : columns_)
      names.push_back(column.is_optional ? "[" + column.name + "]" : column.name);
    throw InputError(fmt::format(
        "{}; give the columns {}, in that order or under a header that names them{}",
        !headings_.empty() && (named() > 0 || placed.size() == left.size())
            ? "no heading names " + first.name
            : fmt::format("its rows have {} number{}", numeric.size(),
                          numeric.size() == 1 ? "" : "s"),
        fmt::join(names, ", "), first.otherwise.empty() ? "" : ", or " + first.otherwise));
  }
  for (ColumnSource& source : sources_) {
    if (source.cell && *source.cell < units_.size() && !unit_in(units_[*source.cell]).empty())
      source.unit = unit_in(units_[*source.cell]);
  }
  return fits ? std::vector<size_t>() : left;
}

void require_no_stray_unit(string_view title, const TableColumn& column) {
  const Cells words = words_of(title.substr(0, 1000), " \t,;:=\"#%_()[]");
  for (size_t i = 0; i < words.size(); ++i) {
    const char before = words[i].begin() == title.begin() ? ' ' : *(words[i].begin() - 1);
    const bool is_marked = is_bracket(before) || (before == '_' && words[i].size() > 1) ||
                           words.size() == 1 || (i > 0 && is_among(words[i - 1], "in unit units"));
    const auto unit = is_marked ? unit_named(column.quantity, words[i]) : std::nullopt;
    if (!unit || unit == unit_named(column.quantity, column.unit)) continue;
    throw InputError(fmt::format(
        "a title has '{0}', but no heading has a unit for {1}; write one, as in '{1} ({0})'",
        printable(std::string(words[i])), column.name));
  }
}

}  // namespace reprise::harness
