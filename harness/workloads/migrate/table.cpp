#include "harness/workloads/migrate/table.hpp"

#include <fmt/format.h>

#include "formats/table.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::migrate_adapter {
namespace {

std::string synonyms_of(const std::string& name) {
  static const std::map<std::string, std::string> synonyms{{"x", "east easting"},
                                                           {"y", "north northing"},
                                                           {"range", "radius"},
                                                           {"memory", "mem ram"},
                                                           {"bandwidth", "bw"}};
  return synonyms.contains(name) ? synonyms.at(name) : "";
}

Array read_rows(const Path& path, const std::vector<Column>& columns, StatedUnits& units) {
  std::vector<TableColumn> declared;
  declared.reserve(columns.size());
  for (const Column& column : columns)
    declared.push_back({.name = column.name,
                        .synonyms = synonyms_of(column.name),
                        .is_whole = true,
                        .excluded = "id used total"});
  const InputTable table(path, declared);
  const Array rows({DType::i32, {table.rows(), std::ssize(columns)}});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    const std::string range = fmt::format("{} must be from 0 to {}", column.name, column.most);
    for (std::int64_t row = 0; row < table.rows(); ++row) {
      table.require(table[row][i] >= 0 && table[row][i] <= column.most, row, range);
      rows.values<std::int32_t>()[row * columns.size() + i] =
          static_cast<std::int32_t>(table[row][i]);
    }
    const std::string& unit = table.stated_unit(i);
    if (unit.empty()) continue;
    if (const std::string& first = units.try_emplace(column.measure, unit).first->second;
        !same_name(first, unit)) {
      throw InputError(fmt::format("'{}' has {} in {}, beside a {} in {}; use one unit for both",
                                   path.string(), column.name, printable(unit), column.measure,
                                   printable(first)));
    }
  }
  return rows;
}

}  // namespace

Table::Table(Parameters& parameters, const std::string& count, const std::string& file,
             std::vector<Column> columns, StatedUnits& units)
    : columns_(std::move(columns)) {
  if (parameters.has(file)) {
    parameters.require_exclusive(file, {count});
    given_ = read_rows(parameters.text(file), columns_, units);
    parameters.resolve(count, given_->spec().shape[0]);
  }
  spec = {DType::i32, {parameters.integer(count), std::ssize(columns_)}};
}

Array Table::values(std::uint64_t seed) const {
  if (given_) return *given_;
  const Array array(spec);
  std::uint64_t draw = 0;
  for (std::int32_t& value : array.values<std::int32_t>()) {
    value = static_cast<std::int32_t>(SplitMix(seed).bits(draw) %
                                      (columns_[draw % columns_.size()].most_generated + 1));
    ++draw;
  }
  return array;
}

}  // namespace reprise::harness::migrate_adapter
