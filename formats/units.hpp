// Units as people type them: MeV, µs, g/cm3, W/(m K), W m-1 K-1, W_mK.
#pragma once

#include <optional>
#include <string_view>

namespace reprise::harness {

enum class PhysicalQuantity {
  none,
  length,
  time,
  angle,
  angular_frequency,
  energy,
  mass_attenuation,
  density,
  conductivity,
  heat_capacity,
  specific_heat,
  temperature
};

struct PhysicalUnit {
  // A value of this unit, in another of the same quantity.
  double in(const PhysicalUnit& other, double value) const {
    return static_cast<double>((value * factor + offset - other.offset) / other.factor);
  }
  bool operator==(const PhysicalUnit&) const = default;

  long double factor = 1;  // Wider than a value, so that 250 ms is exactly 0.25 s.
  long double offset = 0;
};

std::optional<PhysicalUnit> unit_named(PhysicalQuantity quantity, std::string_view text);
// A few, for a message.
std::string_view usual_units(PhysicalQuantity quantity);

}  // namespace reprise::harness
