#include "formats/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>

#include "formats/decimal_marks.hpp"
#include "formats/naming.hpp"
#include "formats/table_header.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::size_t;
using std::string_view;

constexpr size_t sampled_rows = 25;
constexpr size_t most_titles = 100;
constexpr size_t longest_header = 1 << 14;
constexpr size_t longest_row = 1 << 24;
constexpr double largest_value = 1e30;

// A spreadsheet writes a cell's line breaks between its quotes.
std::string with_rows_whole(std::string text) {
  for (size_t open = 0, close = 0; (open = text.find('"', close)) != std::string::npos;) {
    close = open + 1;
    if (open > 0 && string_view(",;\t\r\n").find(text[open - 1]) == string_view::npos) continue;
    while ((close = text.find('"', close)) != std::string::npos && text[close + 1] == '"')
      close += 2;
    if (close++ == std::string::npos) break;
    if (text.find_first_of(",;\t\r\n", close) != close && close < text.size()) continue;
    const auto cell = std::ranges::subrange(&text[open], &text[close]);
    if (std::ranges::count(cell, '\n') == 0) continue;
    std::ranges::replace(cell, '\r', ' ');
    std::ranges::replace(cell, '\n', ' ');
  }
  return text;
}

// A rule, a Markdown fence, or the separators of an empty row.
bool is_filler(const TextLine& line) {
  return line.text.starts_with("```") ||
         line.text.find_first_not_of(",;|\" \t") == string_view::npos ||
         (line.text.find_first_not_of("-=_+|: \t") == string_view::npos && line.text.size() > 2);
}

bool is_remark(const TextLine& line) {
  return line.is_comment() || line.text.starts_with('%');
}

// Where a table's header and rows are, and how its cells are divided.
class TextLayout {
 public:
  TextLayout(std::span<const TextLine> lines, TableColumns columns, char separator)
      : header({}, columns), lines_(lines), columns_(columns), separator_(separator) {
    sample_rows();
    while (first_row < lines.size() && (is_remark(lines[first_row]) || !is_clean(lines[first_row])))
      ++first_row;
    const size_t clean_row = first_row;
    first_row = std::ranges::find_if(lines.first(clean_row),
                                     [&](auto& line) { return resembles_row(line); }) -
                lines.begin();
    find_header(clean_row);
  }

  const Cells& cells_of(const TextLine& line) {
    split_cells(line.text, separator_, cells_);
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    // NIST's tables name an absorption edge before its row.
    if (separator_ == ' ' && cells_.size() == width + 1 && !numeric.empty() && numeric[0] == 0 &&
        cells_[0].size() <= 2 && !resembles_number(cells_[0]))
      cells_.erase(cells_.begin());
    return cells_;
  }

  TableHeader header;
  size_t width = 0;             // Of most rows.
  std::vector<size_t> numeric;  // The cells that are numbers in most rows.
  size_t first_row = 0;
  std::optional<size_t> header_line;

 private:
  void sample_rows() {
    std::map<size_t, std::vector<Cells>> by_width;
    size_t most = 0;
    for (const TextLine& line : lines_ | std::views::reverse) {
      if (is_remark(line) || std::ranges::none_of(cells_of(line), is_number)) continue;
      std::vector<Cells>& rows = by_width[cells_.size()];
      rows.push_back(cells_);
      if (rows.size() > most) std::tie(most, width) = std::pair(rows.size(), cells_.size());
      if (most == sampled_rows) break;
    }
    for (size_t cell = 0; cell < width; ++cell) {
      const size_t numbers = std::ranges::count_if(
          by_width[width], [&](const Cells& row) { return is_number(row[cell]); });
      if (2 * numbers >= most) numeric.push_back(cell);
    }
  }

  bool is_clean(const TextLine& line) {
    cells_of(line);
    return !numeric.empty() && std::ranges::all_of(numeric, [&](size_t cell) {
      return cell < cells_.size() && number_in(cells_[cell]);
    });
  }

  bool resembles_row(const TextLine& line) {
    const size_t numbers = std::ranges::count_if(cells_of(line), resembles_number);
    return !is_remark(line) && (cells_.size() == width ? numbers > 0 : 2 * numbers > cells_.size());
  }

  // Of the lines that name most columns, the last that is no comment. One that names none can
  // still have units, but must lie above all that resembles a row.
  void find_header(size_t clean_row) {
    const size_t enough = std::min<size_t>(2, columns_.size());
    std::optional<size_t> askew;
    for (size_t at = clean_row - std::min(clean_row, most_titles); at < clean_row; ++at) {
      const string_view text = lines_[at].text.substr(0, longest_header);
      const TableHeader found = header_in(text, lines_[std::min(clean_row, lines_.size() - 1)]);
      const Cells& headings = found.headings();
      const bool is_divided = separator_ != ' ' && text.find(separator_) != string_view::npos;
      const bool lines_up = headings.size() == width || (is_divided && found.named() >= enough) ||
                            (found.named() >= enough && names_only_numbers(found) && width > 1);
      if (!lines_up && found.named() > 1 && !found.has_usual_order()) askew = at;
      // Between blanks, a title such as "Photon energy" looks like a header.
      const bool may_be_title = !is_divided && found.named() < enough && width > 1;
      if (may_be_title && lines_up && !is_in_place(found)) askew = at;
      if (!lines_up || askew == at || std::ranges::any_of(headings, is_number) ||
          (found.named() == 0 && (at >= first_row || (separator_ != ' ' && may_be_title))))
        continue;
      if (header_line && std::pair(found.named(), !is_remark(lines_[at])) <
                             std::pair(header.named(), !is_remark(lines_[*header_line])))
        continue;
      header = found;
      header_line = at;
    }
    if (askew && header.named() < enough) {
      throw InputError(fmt::format(
          "line {} names columns, but not one for each cell of a row; write a header with commas",
          lines_[*askew].number));
    }
    if (!header_line) return;
    if (header.named() > 0) first_row = *header_line + 1;
    if (*header_line + 1 == clean_row) return;
    const Cells below = headings_in(lines_[*header_line + 1].text, separator_, width);
    if ((separator_ != ' ' || below.size() == header.headings().size()) && header.take_units(below))
      first_row = std::max(first_row, *header_line + 2);
  }

  // R and some scanners start each row with a name, such as "1" or 1:, that has no heading.
  TableHeader header_in(string_view text, const TextLine& row) const {
    Cells headings = headings_in(text, separator_, width);
    if (headings.size() + 1 == width && !numeric.empty() && numeric.back() + 1 == width &&
        (numeric[0] > 0 || (row.text.starts_with('"') && !row.text.ends_with('"'))))
      headings.insert(headings.begin(), "");
    return {headings, columns_};
  }

  bool names_only_numbers(const TableHeader& found) const {
    return found.headings().size() < 2 * width &&
           std::ranges::all_of(
               found.sources(),
               [&](auto& source) {
                 return !source.cell || std::ranges::binary_search(numeric, *source.cell);
               });
  }

  bool is_in_place(const TableHeader& found) const {
    for (size_t column = 0; column < columns_.size() && columns_.size() == width; ++column)
      if (found.sources()[column].cell.value_or(column) != column) return false;
    return true;
  }

  std::span<const TextLine> lines_;
  TableColumns columns_;
  char separator_;
  Cells cells_;
};

// Two things can only be told from the header: that tabs merely align the cells, and that a single
// column has decimal commas.
char separator_in(std::span<const TextLine> lines, TableColumns columns) {
  const char separator = separator_of(lines);
  if (separator != '\t' && separator != ',') return separator;
  const TextLayout layout(lines, columns, separator);
  const size_t headings = layout.header.headings().size();
  const auto rows = lines.subspan(layout.first_row);
  const auto all_rows = [&](const auto& holds) {
    return std::ranges::all_of(rows, [&](auto& row) { return is_remark(row) || holds(row.text); });
  };
  if (separator == '\t') {
    const size_t words = words_of(lines.back().text).size();
    const auto is_full = [&](string_view row) { return words_of(row).size() == words; };
    const size_t named =
        std::ranges::count_if(layout.header.headings(), std::mem_fn(&string_view::size));
    return words < layout.width && named <= words && all_rows(is_full) ? ' ' : separator;
  }
  const bool may_be_one = headings <= 1 && layout.first_row > 0 &&
                          std::ranges::count(columns, false, &TableColumn::is_optional) == 1;
  return may_be_one && TableHeader({lines[layout.first_row - 1].text}, columns).named() == 1 &&
                 all_rows([](string_view row) { return is_number(row); })
             ? ';'
             : separator;
}

}  // namespace

InputTable::InputTable(Path path, std::vector<TableColumn> columns)
    : path_(std::move(path)), columns_(std::move(columns)) {
  naming("read", path_,
         [&] { same_name(path_.extension().string(), ".npy") ? read_npy() : read_lines(); });
  check_and_convert();
}

void InputTable::read_npy() {
  const ArrayFile file(path_);
  const ArraySpec& spec = file.spec();
  if (is_complex(spec.dtype) || spec.shape.size() > 2 || spec.count() == 0 ||
      static_cast<size_t>(spec.count()) > max_table_rows * columns_.size()) {
    throw InputError(fmt::format("'{}' holds {}, and a real table of 1 to 2^25 rows is needed",
                                 path_.string(), spec.text()));
  }
  const bool is_list = std::ranges::count(columns_, false, &TableColumn::is_optional) == 1 &&
                       (spec.shape.size() < 2 || (columns_.size() == 1 && spec.shape[0] == 1));
  std::vector<size_t> cells(is_list || spec.shape.empty() ? 1 : spec.shape.back());
  std::iota(cells.begin(), cells.end(), 0);
  TableHeader header({}, columns_);
  header.place_the_rest(cells);
  sources_ = header.sources();
  const Array array = file.read_as_floating_point().converted(DType::f64);
  for (auto row = array.values<double>(); !row.empty(); row = row.subspan(cells.size()))
    for (const ColumnSource& source : sources_)
      values_.push_back(source.cell ? row[*source.cell] : NAN);
}

void InputTable::read_lines() {
  const std::string text = with_rows_whole(read_text(path_));
  std::vector<TextLine> lines = lines_of(text, max_table_rows + most_titles);
  const auto is_too_long = [](const TextLine& line) { return line.text.size() > longest_row; };
  if (lines.size() == max_table_rows + most_titles || std::ranges::any_of(lines, is_too_long))
    throw InputError(
        fmt::format("'{}' is over the limit of 2^25 rows, or of 16 MiB in one", path_.string()));
  std::erase_if(lines, is_filler);
  char separator = separator_in(lines, columns_);
  TextLayout layout(lines, columns_, separator);
  if (layout.numeric.empty())
    throw InputError(fmt::format("'{}' holds no rows of numbers", path_.string()));
  if (columns_.size() == 1 && layout.first_row + 1 == lines.size() && layout.numeric.size() > 1 &&
      layout.numeric.size() == layout.width && layout.header.named() == 0) {
    const TextLine list = lines.back();  // The values of a single column may stand in one row.
    lines.pop_back();
    for (const string_view cell : layout.cells_of(list)) lines.push_back({cell, list.number});
    layout = TextLayout(lines, columns_, separator = ' ');
  }

  const Cells& headings = layout.header.headings();
  const std::vector<size_t> unused = layout.header.place_the_rest(layout.numeric);
  if (!unused.empty() && unused[0] < headings.size()) unused_heading_ = headings[unused[0]];
  sources_ = layout.header.sources();
  for (size_t column = 0; column < columns_.size(); ++column) {
    for (size_t at = 0; at < std::min(layout.first_row, most_titles); ++at) {
      if (has(column) && stated_unit(column).empty() && at != layout.header_line)
        require_no_stray_unit(lines[at].text, columns_[column]);
    }
  }

  const size_t width = headings.empty() ? layout.width : headings.size();
  DecimalMarks marks;
  for (const TextLine& line : std::span(lines).subspan(layout.first_row)) {
    if (is_remark(line)) continue;
    const Cells& cells = layout.cells_of(line);
    const std::int64_t row = std::ssize(lines_);
    lines_.push_back(line.number);
    require(cells.size() <= width || !resembles_number(cells[width]), row,
            headings.empty() ? "it has more cells than the other rows"
                             : "it has more cells than the header");
    require(separator != ' ' || cells.size() > layout.numeric.back(), row, "a value is missing");
    for (size_t column = 0; column < columns_.size(); ++column) {
      const size_t at = sources_[column].cell.value_or(cells.size());
      const string_view cell = at < cells.size() ? cells[at] : "";
      const std::optional<double> number = number_in(cell);
      if (!number && !(columns_[column].is_optional && is_missing_cell(cell)))
        require(false, row,
                fmt::format("{}, in the column {}", why_no_number(cell), columns_[column].name));
      require(!number || !std::isnan(*number), row, "a number is NaN");
      if (number) marks.note(cell);
      values_.push_back(number.value_or(NAN));
    }
  }
  marks.require_clear(path_, separator, std::ranges::all_of(columns_, &TableColumn::is_whole));
}

void InputTable::check_and_convert() {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const TableColumn& column = columns_[i];
    require_no_lent_unit(i);
    const bool converts = column.quantity != PhysicalQuantity::none && !stated_unit(i).empty();
    const std::optional<PhysicalUnit> from =
        converts ? unit_named(column.quantity, stated_unit(i)) : PhysicalUnit();
    const std::optional<PhysicalUnit> to =
        converts ? unit_named(column.quantity, column.unit) : PhysicalUnit();
    if (!from && printable(stated_unit(i)) != stated_unit(i))
      throw InputError(fmt::format("'{}' has a unit that is not text in UTF-8", path_.string()));
    if (!from) {
      throw InputError(fmt::format(
          "'{}': the unit '{}' of the column {} is not known; use one such as {}", path_.string(),
          printable(stated_unit(i)), column.name, usual_units(column.quantity)));
    }
    for (std::int64_t row = 0; row < rows(); ++row) {
      double& value = values_[row * columns_.size() + i];
      require(!(std::abs(value) > largest_value), row, "a number is not finite, or is over 1e30");
      if (from != to) value = from->in(*to, value);
      if (column.is_whole && value != std::floor(value))
        require(false, row, fmt::format("{} must be a whole number, not {}", column.name, value));
    }
  }
}

// In "x, y, z (cm)", the unit may be meant for all three.
void InputTable::require_no_lent_unit(size_t column) const {
  if (!has(column)) return;
  const TableColumn& own = columns_[column];
  const auto is_zero = [&](std::int64_t row) { return (*this)[row][column] == 0; };
  for (size_t other = 0; other < columns_.size() && stated_unit(column).empty(); ++other) {
    const std::optional<PhysicalUnit> unit = unit_named(own.quantity, stated_unit(other));
    if (columns_[other].quantity != own.quantity || !unit ||
        unit == unit_named(own.quantity, own.unit) ||
        std::ranges::all_of(std::views::iota(std::int64_t{0}, rows()), is_zero))
      continue;
    throw InputError(fmt::format("'{}': {} is in {}, so give {} a unit too", path_.string(),
                                 columns_[other].name, printable(stated_unit(other)), own.name));
  }
}

void InputTable::require(bool holds, std::int64_t row, string_view otherwise) const {
  if (holds) return;
  throw InputError(fmt::format("'{}', {} {}: {}", path_.string(), lines_.empty() ? "row" : "line",
                               lines_.empty() ? row + 1 : lines_[row], otherwise));
}

void InputTable::require_no_stand_in(string_view names) const {
  if (unused_heading_.empty()) return;
  throw InputError(fmt::format("'{}': the column '{}' is not known; name it {}, or remove it",
                               path_.string(), printable(unused_heading_), names));
}

}  // namespace reprise::harness
