// A table of materials: conductivities, perhaps at several temperatures, and heat capacities.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

inline constexpr double largest_property = 1e15;

// In SI units.
struct ThermalMaterial {
  std::map<double, double> conductivities;  // By temperature, which is 0 if none is given.
  std::optional<double> capacity;           // For a volume.
  std::optional<double> label;
  bool was_converted_to_kelvin = false;
};

// In the order of their labels. It stops once it has more than `most`. Throws InputError.
std::vector<ThermalMaterial> read_thermal_table(const Path& path, bool needs_capacity,
                                                std::size_t most);

}  // namespace reprise::harness
