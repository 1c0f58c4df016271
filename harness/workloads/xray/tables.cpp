#include "harness/workloads/xray/tables.hpp"

#include <fmt/format.h>

#include "harness/arrays/text_table.hpp"
#include "harness/support/errors.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::radiography {
namespace {

Array read_numbers(const Path& path, bool are_pairs) {
  if (!same_name(path.extension().string(), ".npy"))
    return (are_pairs ? read_text_pairs(path) : read_text_table(path)).values;
  const ArrayFile file(path);
  if (is_complex(file.spec().dtype))
    throw InputError(fmt::format("'{}' holds complex numbers", path.string()));
  return file.read_as_floating_point().converted(DType::f64);
}

}  // namespace

Table::Table(const std::string& path, const std::vector<std::int64_t>& widths,
             const std::string& form)
    : path_(path), values_(read_numbers(path, widths.front() == 2)) {
  const Shape& shape = values_.spec().shape;
  const std::int64_t count = values_.spec().count();
  const bool is_list = shape.size() < 2 || shape[0] == 1 || shape[1] == 1;
  width_ = !is_list ? shape[1] : widths.front() == 1 ? 1 : count;
  if (count == 0) throw InputError(fmt::format("'{}' holds no numbers", path));
  if (shape.size() > 2 || std::ranges::count(widths, width_) == 0) {
    throw InputError(fmt::format("each row of '{}' must be {}, but it holds {}", path, form,
                                 is_list ? fmt::format("{} numbers in all", count)
                                         : fmt::format("rows of {}", shape.back())));
  }
  for (std::int64_t i = 0; const double value : values_.values<double>()) {
    require(std::abs(value) <= 1e30, i++ / width_, "a number is not finite, or is over 1e30");
  }
}

void Table::require(bool holds, std::int64_t row, const std::string& otherwise) const {
  if (!holds)
    throw InputError(fmt::format("'{}', row {} of numbers: {}", path_, row + 1, otherwise));
}

}  // namespace reprise::harness::radiography
