#include "reference/kernel_cost/launch.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <stdexcept>

#include "reference/kernel_cost/bounds.hpp"
#include "reference/kernel_cost/lanes.hpp"

namespace reprise::kernel_cost {

std::string to_string(const Extent& extent) {
  std::string text = std::to_string(extent.x);
  if (extent.y > 1 || extent.z > 1) text.append("x").append(std::to_string(extent.y));
  if (extent.z > 1) text.append("x").append(std::to_string(extent.z));
  return text;
}

void fill_arrays(const Kernel& kernel, const Launch& launch, std::span<std::byte> memory,
                 std::int64_t limit, std::uint64_t seed) {
  std::ranges::fill(memory, std::byte{0});
  std::mt19937_64 random(seed);
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Type type = kernel.arguments[i].element;
    const std::int64_t bytes = launch.elements * kernel.arguments[i].element_bytes;
    if (bytes > 0 && launch.arguments[i] + bytes > memory.size())
      throw std::invalid_argument("the memory ends before the array " + kernel.arguments[i].name);
    const std::int64_t own_limit = type == Type::boolean ? 2 : limit;
    for (std::int64_t at = 0; at + bytes_of(type) <= bytes; at += bytes_of(type)) {
      const std::uint64_t bits = bits_of(type, static_cast<double>(random() % own_limit));
      std::memcpy(&memory[launch.arguments[i] + at], &bits, bytes_of(type));
    }
  }
}

BoundValues bounds_at(const Kernel& kernel, const Launch& launch) {
  std::map<std::string, std::int64_t> values;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i)
    values[kernel.arguments[i].name] = launch.arguments[i];
  for (int axis = 0; axis < 3; ++axis) values[grid_names[axis]] = launch.grid.along(axis);
  const Bounds symbolic = infer_bounds(kernel, {launch.block});
  BoundValues bounds;
  for (const Metric metric : metrics) {
    const std::optional<Formula>& formula = symbolic.per_warp(metric).formula;
    if (!formula) continue;
    const auto value = formula->at([&](const std::string& name) { return values.at(name); });
    if (value) bounds(metric) = static_cast<double>(*value);
  }
  return bounds;
}

}  // namespace reprise::kernel_cost
