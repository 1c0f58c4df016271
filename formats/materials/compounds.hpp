// What xraylib knows of a formula, or of one of NIST's named compounds. Energies are in keV. Each
// function throws InputError, or EnvironmentError in a build without the library.
#pragma once

#include <optional>
#include <string>

namespace reprise::harness {

struct CompoundAt {
  double mass_attenuation = 0;   // cm^2/g, with coherent scattering.
  double delta_per_density = 0;  // cm^3/g
};

CompoundAt look_up_compound(const std::string& compound, double energy);
// In g/cm^3, for an element or a named compound.
std::optional<double> usual_density(const std::string& compound);

}  // namespace reprise::harness
