#include "harness/workloads/heat/materials.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <fmt/format.h>

#include <cmath>
#include <regex>
#include <set>

#include "harness/arrays/decimal_marks.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/lines.hpp"
#include "harness/workload/lists.hpp"
#include "reference/heat/model.hpp"

namespace reprise::harness::heating {
namespace {

constexpr std::uintmax_t max_table_bytes = 1 << 20;
constexpr std::size_t max_line_length = 2000;
constexpr double largest_property = 1e15;

using Cells = std::vector<std::string>;
using Row = std::map<std::string, std::string>;  // By column, with empty cells left out.

Cells cells_of(const std::string& line, char separator) {
  using Split = boost::escaped_list_separator<char>;
  Cells cells;
  for (const std::string& cell : boost::tokenizer<Split>(line, Split("", {separator}, "\""))) {
    if (separator != ' ' || !cell.empty()) cells.push_back(boost::trim_copy(cell));
  }
  return cells;
}

// A heading may end in a unit in brackets. Any but the SI one is refused, as it would be misread.
std::string column_of(const std::string& heading) {
  struct Column {
    const char* name;
    std::vector<std::string> spellings;
    std::string unit;
  };
  static const std::vector<Column> columns{
      {"label", {"label", "phase", "id"}},
      {"conductivity", {"conductivity", "k", "thermalconductivity"}, "wmk"},
      {"capacity", {"capacity", "heatcapacity", "volumetricheatcapacity"}, "jm3k"},
      {"density", {"density", "rho"}, "kgm3"},
      {"specific_heat", {"specificheat", "cp", "specificheatcapacity"}, "jkgk"},
      {"temperature", {"temperature", "t"}}};
  const auto plain = [](const std::string& text) {
    static const std::regex others("-1|[^a-z0-9]");
    return std::regex_replace(boost::replace_all_copy(boost::to_lower_copy(text), "³", "3"), others,
                              "");
  };
  const std::size_t bracket = std::min(heading.find_first_of("(["), heading.size());
  const std::string unit = plain(heading.substr(bracket));
  for (const Column& column : columns) {
    const auto is_named = [&,
                           name = plain(heading.substr(0, bracket))](const std::string& spelling) {
      return name == spelling || name == spelling + column.unit;
    };
    if (std::ranges::none_of(column.spellings, is_named)) continue;
    if (!unit.empty() && !column.unit.empty() && unit != column.unit)
      throw InputError(fmt::format("'{}' must be in SI units", heading));
    return column.name;
  }
  return "";
}

class Table {
 public:
  explicit Table(bool needs_capacity) : needs_capacity_(needs_capacity) {}

  void add(const std::string& line) {
    if (line.size() > max_line_length)
      throw InputError(fmt::format("it is longer than {} characters", max_line_length));
    if (line.find_first_not_of(" \t,;|\"") == std::string::npos || line.starts_with('#')) return;
    if (columns_.empty()) return find_header(line);
    const Cells cells = cells_of(line, separator_);
    Row row;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].empty()) continue;
      if (i >= columns_.size()) throw InputError("it has more cells than the header");
      row[columns_[i]] = cells[i];
      static const std::regex numeric(R"([-+]?[\d.,]+([eE][-+]?\d+)?)");
      if (!columns_[i].empty()) {
        marks.note(cells[i]);
      } else if (std::regex_match(cells[i], numeric)) {
        unknown_numbers_ = headings_[i];
      }
    }
    if (separator_ == ' ' && cells.size() < columns_.size())
      throw InputError("it has fewer cells than the header");
    add_row(row);
  }

  std::vector<Phase> phases;
  DecimalMarks marks;

 private:
  // Any line above the header is a title.
  void find_header(const std::string& line) {
    for (const char separator : {'\t', ';', '|', ',', ' '}) {
      Cells columns = cells_of(line, separator);
      std::ranges::transform(columns, columns.begin(), column_of);
      const auto known = std::ssize(columns) - std::ranges::count(columns, "");
      const bool is_title = separator == ' ' && known < 2 && columns.size() > 1;
      if (is_title || std::ranges::count(columns, "conductivity") == 0) continue;
      for (const std::string& column : columns) {
        if (!column.empty() && std::ranges::count(columns, column) > 1)
          throw InputError("two columns give the " + column);
      }
      headings_ = cells_of(line, separator);
      columns_ = columns;
      separator_ = separator;
      return;
    }
  }

  std::optional<double> number(const Row& row, const char* name, double least = 0) const {
    if (!row.contains(name)) return std::nullopt;
    // "1,200" could also be a thousands separator, and is left to be refused.
    static const std::regex decimal_comma(R"((-?0|-?\d+(?!,\d{3}$)),(\d+([eE][-+]?\d+)?))");
    const std::string& cell = row.at(name);
    const std::string text =
        std::regex_match(cell, decimal_comma) ? boost::replace_first_copy(cell, ",", ".") : cell;
    return std::get<double>(
        parse_value(real_parameter(name, "", least, largest_property, ""), text));
  }

  std::optional<double> capacity_in(const Row& row) const {
    if (!needs_capacity_) return std::nullopt;
    const auto density = number(row, "density");
    const auto specific_heat = number(row, "specific_heat");
    if (!specific_heat && density && row.contains("capacity"))
      throw InputError("with a density, name the heat capacity per kilogram specific_heat");
    const bool is_pore = number(row, "conductivity") == 0;
    if (specific_heat ? !density || row.contains("capacity") : density && !is_pore)
      throw InputError("give either capacity, or density and specific_heat");
    return specific_heat ? *density * *specific_heat : number(row, "capacity");
  }

  void add_row(const Row& row) {
    const auto label = number(row, "label", -largest_property);
    const auto conductivity = number(row, "conductivity");
    const auto temperature = number(row, "temperature", -largest_property);
    const auto capacity = capacity_in(row);
    if (!conductivity) throw InputError("it has no conductivity");
    if (!label && (temperature || std::ranges::count(columns_, "label") > 0))
      throw InputError("it has no label");
    // Such a column may well be the one that is missing.
    if (unknown_numbers_ &&
        (!label || (needs_capacity_ && !capacity && phases.empty() && conductivity > 0))) {
      throw InputError(fmt::format("the column '{}' is not known; name it {}, or remove it",
                                   *unknown_numbers_,
                                   label ? "capacity, density or specific_heat" : "label"));
    }
    auto phase = label ? std::ranges::find(phases, label, &Phase::label) : phases.end();
    if (phase == phases.end()) {
      phase = phases.insert(phase, {.capacity = capacity, .label = label});
    } else if (!temperature || phase->conductivities.contains(*temperature) ||
               constant_.contains(*label)) {
      throw InputError(fmt::format("label {} is repeated without a new temperature", *label));
    } else if (capacity && capacity != phase->capacity) {
      throw InputError("a phase's heat capacity cannot depend on temperature");
    }
    if (label && !temperature) constant_.insert(*label);
    phase->conductivities[temperature.value_or(0)] = *conductivity;
  }

  bool needs_capacity_;
  Cells headings_;
  std::optional<std::string> unknown_numbers_;
  Cells columns_;
  char separator_ = ',';
  std::set<double> constant_;
};

std::vector<Phase> read_table(const Path& path, bool needs_capacity) {
  Table table(needs_capacity);
  int number = 0;
  for (const std::string& line : read_lines(path, max_table_bytes)) {
    ++number;
    try {
      table.add(line);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, line {}: {}", path.string(), number, error.what()));
    }
  }
  if (table.phases.empty())
    throw InputError(
        fmt::format("'{}' has no rows under a header that names conductivity or k", path.string()));
  table.marks.require_clear(path);
  std::ranges::stable_sort(table.phases, {}, &Phase::label);
  return table.phases;
}

std::vector<Phase> read_lists(Parameters& parameters) {
  if (!parameters.has("conductivity")) {
    if (parameters.has("volume")) throw InputError("a volume needs conductivity or materials");
    parameters.resolve("conductivity", parameters.text("sample") == "uniform" ? "1" : "1,10");
  }
  std::vector<Phase> phases;
  for (const double k :
       parse_reals("conductivity", parameters.text("conductivity"), 0, largest_property))
    phases.push_back({{{0, k}}});
  if (!parameters.has("capacity")) return phases;
  const auto capacities = parse_reals("capacity", parameters.text("capacity"), 0, largest_property);
  if (capacities.size() != phases.size()) {
    throw InputError(fmt::format("conductivity has {} values, and capacity has {}", phases.size(),
                                 capacities.size()));
  }
  for (std::size_t i = 0; i < phases.size(); ++i) phases[i].capacity = capacities[i];
  return phases;
}

}  // namespace

double Phase::conductivity_at(double temperature) const {
  const auto above = conductivities.upper_bound(temperature);
  if (above == conductivities.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == conductivities.end()) return below->second;
  return std::lerp(below->second, above->second,
                   (temperature - below->first) / (above->first - below->first));
}

std::vector<Phase> read_phases(Parameters& parameters) {
  parameters.require_exclusive("materials", {"conductivity", "capacity"});
  std::vector<Phase> phases =
      parameters.has("materials")
          ? read_table(parameters.text("materials"), parameters.text("mode") == "transient")
          : read_lists(parameters);
  if (phases.size() > heat::max_labels)
    throw InputError(
        fmt::format("{} phases are given, and the limit is {}", phases.size(), heat::max_labels));
  return phases;
}

}  // namespace reprise::harness::heating
