#include "harness/workloads/migrate/table.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <ranges>
#include <regex>

#include "harness/arrays/array_file.hpp"
#include "harness/arrays/text_table.hpp"
#include "harness/support/errors.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::moving {
namespace {

using Order = std::vector<std::int64_t>;  // Which column each place in a row holds.

// Other words are passed over, so "free_gpu" and "Memory (MB)" name columns too.
Order columns_named(const std::string& line, const std::vector<Column>& columns) {
  std::vector<std::string> words;
  boost::split(words, line, !boost::is_alpha(), boost::token_compress_on);
  Order named;
  for (const std::string& word : words) {
    const auto column = std::ranges::find_if(
        columns, [&](const Column& each) { return same_name(each.name, word); });
    if (column != columns.end()) named.push_back(column - columns.begin());
  }
  return named;
}

Order order_in(const Path& path, const TextTable& table, const std::vector<Column>& columns) {
  Order usual(columns.size());
  std::iota(usual.begin(), usual.end(), 0);
  const std::regex starts_as_row(R"(^[\s"]*\d+[\s"]*[,;\t])");
  bool is_doubtful = false;
  for (const std::string& line : table.lines_above | std::views::reverse) {
    Order named = columns_named(line, columns);
    if (std::ranges::is_permutation(named, usual)) return named;
    // Taken for a title, a damaged first row would shift the numbers of all the others.
    if (std::regex_search(line.substr(0, 40), starts_as_row))
      throw InputError(fmt::format("{}: '{:.40}' is no row of numbers", path.string(), line));
    is_doubtful |= 2 * named.size() >= columns.size();
  }
  if (!is_doubtful) return usual;
  throw InputError(fmt::format("{}: a header must name each of these once, in any order: {}",
                               path.string(), fmt::join(names_of(columns), ", ")));
}

Array read_rows(const Path& path, const std::vector<Column>& columns) {
  const TextTable table = same_name(path.extension().string(), ".npy")
                              ? TextTable{ArrayFile(path).read_finite()}
                              : read_text_table(path);
  const ArraySpec& found = table.values.spec();
  const std::int64_t width = std::ssize(columns);
  if (found.shape.empty() || found.shape.size() > 2 || found.shape.back() != width ||
      found.count() == 0)
    throw InputError(fmt::format("{}: each row must have {} numbers: {}", path.string(), width,
                                 fmt::join(names_of(columns), ", ")));
  table.marks.require_clear(path, /*are_whole=*/true);
  const Order order = order_in(path, table, columns);
  const Array rows({DType::i32, {found.count() / width, width}});
  for (std::int64_t i = 0; i < found.count(); ++i) {
    const double value = table.values.at(i).real();
    const Column& column = columns[order[i % width]];
    if (!(value >= 0 && value <= column.most && value == std::floor(value))) {
      throw InputError(
          fmt::format("{}, row {} of numbers: {} must be a whole number from 0 to {}, not {}",
                      path.string(), i / width + 1, column.name, column.most, value));
    }
    rows.values<std::int32_t>()[i / width * width + order[i % width]] =
        static_cast<std::int32_t>(value);
  }
  return rows;
}

}  // namespace

Table::Table(Parameters& parameters, const std::string& count, const std::string& file,
             std::vector<Column> columns)
    : columns_(std::move(columns)) {
  if (parameters.has(file)) {
    parameters.require_exclusive(file, {count});
    given_ = read_rows(parameters.text(file), columns_);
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

}  // namespace reprise::harness::moving
