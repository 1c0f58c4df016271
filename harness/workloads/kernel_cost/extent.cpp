#include "harness/workloads/kernel_cost/extent.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "reference/kernel_cost/lanes.hpp"

namespace reprise::harness::kernel_cost_adapter {
namespace {

using kernel_cost::Extent;

Extent parse_extent(const std::string& name, std::string text, const Extent& most) {
  const std::string typed = text;
  std::ranges::replace_if(text, [](char c) { return c == 'x' || c == 'X'; }, ',');
  std::vector<double> sides = parse_reals(name, text, 1, static_cast<double>(most.x));
  if (sides.empty() || sides.size() > 3 ||
      std::ranges::any_of(sides, [](double side) { return side != std::floor(side); }))
    throw InputError(fmt::format(
        "{} must be one to three whole numbers, as in 256 or 16x16, not '{}'", name, typed));
  sides.resize(3, 1);
  const Extent extent{static_cast<std::int64_t>(sides[0]), static_cast<std::int64_t>(sides[1]),
                      static_cast<std::int64_t>(sides[2])};
  if (extent.y > most.y || extent.z > most.z)
    throw InputError(fmt::format("{} {} is past CUDA's limit of {}", name, typed, to_string(most)));
  return extent;
}

}  // namespace

Extent parse_block(const std::string& name, const std::string& text) {
  constexpr int most_threads = 1024;
  const Extent block = parse_extent(name, text, {most_threads, most_threads, 64});
  if (block.count() > most_threads)
    throw InputError(fmt::format("{} {} has {} threads, and CUDA allows {}", name, text,
                                 block.count(), most_threads));
  return block;
}

Extent parse_grid(const std::string& name, const std::string& text) {
  return parse_extent(name, text, {(1LL << 31) - 1, 65535, 65535});
}

std::uint64_t parse_argument(const kernel_cost::Argument& argument, const std::string& text) {
  const kernel_cost::Type type = argument.type;
  const char* name = argument.name.c_str();
  if (is_float(type))
    return bits_of(
        type, std::get<double>(parse_value(real_parameter(name, "", -1e300, 1e300, ""), text)));
  if (type == kernel_cost::Type::boolean)
    return std::get<bool>(parse_value({argument.name, ParameterType::boolean}, text)) ? 1 : 0;
  const double most =
      std::min(std::exp2(8 * bytes_of(type) - (is_signed(type) ? 1 : 0)), std::exp2(53)) - 1;
  return std::get<std::int64_t>(
      parse_value(integer_parameter(name, "", is_signed(type) ? -most - 1 : 0, most, ""), text));
}

}  // namespace reprise::harness::kernel_cost_adapter
