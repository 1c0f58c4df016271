// The phases' properties, from lists or from a table.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "harness/core/workload/parameters.hpp"

namespace reprise::harness::heat_adapter {

struct Phase {
  // Linear between the temperatures given, and constant beyond them.
  double conductivity_at(double temperature) const;

  std::map<double, double> conductivities;  // By temperature.
  std::optional<double> capacity;
  std::optional<double> label;  // Its value in the volume, if the table says.
  bool was_converted_to_kelvin = false;
};

// Throws InputError.
std::vector<Phase> read_phases(Parameters& parameters);

}  // namespace reprise::harness::heat_adapter
