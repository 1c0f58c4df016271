#include "harness/workloads/xray/tables.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/support/errors.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::radiography {
namespace {

TextTable read_numbers(const Path& path, bool are_pairs) {
  if (!same_name(path.extension().string(), ".npy"))
    return are_pairs ? read_text_pairs(path) : read_text_table(path);
  const ArrayFile file(path);
  if (is_complex(file.spec().dtype))
    throw InputError(fmt::format("'{}' holds complex numbers", path.string()));
  return {file.read_as_floating_point().converted(DType::f64)};
}

// Without quotes, and without a unit in brackets.
std::vector<std::string> names_in(std::string header) {
  boost::trim_if(header, boost::is_any_of("#,; \t"));
  const bool has_separator = header.find_first_of(",;\t") != std::string::npos;
  std::vector<std::string> names;
  boost::split(names, header, boost::is_any_of(has_separator ? ",;\t" : " "),
               boost::token_compress_on);
  for (std::string& name : names)
    name = boost::trim_copy_if(name.substr(0, name.find_first_of("([")), boost::is_any_of("\" "));
  return names;
}

}  // namespace

Table::Table(const std::string& path, const std::vector<std::int64_t>& widths,
             const std::string& form)
    : path_(path), table_(read_numbers(path, widths.front() == 2)) {
  const Shape& shape = table_.values.spec().shape;
  const std::int64_t count = table_.values.spec().count();
  const bool is_list = shape.size() < 2 || shape[0] == 1 || shape[1] == 1;
  width_ = !is_list ? shape[1] : widths.front() == 1 ? 1 : count;
  if (count == 0) throw InputError(fmt::format("'{}' holds no numbers", path));
  if (shape.size() > 2 || std::ranges::count(widths, width_) == 0) {
    throw InputError(fmt::format("each row of '{}' must be {}, but it holds {}", path, form,
                                 is_list ? fmt::format("{} numbers in all", count)
                                         : fmt::format("rows of {}", shape.back())));
  }
  for (std::int64_t i = 0; const double value : table_.values.values<double>()) {
    require(std::abs(value) <= 1e30, i++ / width_, "a number is not finite, or is over 1e30");
  }
}

void Table::require(bool holds, std::int64_t row, const std::string& otherwise) const {
  if (!holds)
    throw InputError(fmt::format("'{}', row {} of numbers: {}", path_, row + 1, otherwise));
}

void Table::require_order(const std::vector<std::string>& names) const {
  if (table_.lines_above.empty()) return;
  const std::vector<std::string> header = names_in(table_.lines_above.back());
  if (header.size() != names.size()) return;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto is_it = [&](const std::string& name) { return same_name(name, names[i]); };
    if (is_it(header[i]) || std::ranges::none_of(header, is_it)) continue;
    throw InputError(fmt::format("'{}' has {} in another column; the order must be {}", path_,
                                 names[i], fmt::join(names, ", ")));
  }
}

}  // namespace reprise::harness::radiography
