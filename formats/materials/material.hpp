// What matter does to X-rays, and tables of spectra. Energies are in keV. Errors are InputErrors.
#pragma once

#include "formats/materials/compounds.hpp"
#include "formats/table.hpp"

namespace reprise::harness {

class Material {
 public:
  // A formula, a name of NIST's, `vacuum`, or a table of energies and mass attenuations.
  explicit Material(std::string name);

  // A table gives no delta.
  bool is_table() const { return table_.has_value(); }
  CompoundAt at(double energy) const;
  // In g/cm^3; 1 for a table.
  double density() const;

 private:
  double interpolate(double energy) const;

  std::string name_;
  std::optional<InputTable> table_;
};

struct Photons {
  double energy;
  double weight;
};

// From a table of energies and counts. The weights add up to 1.
std::vector<Photons> read_spectrum(const std::string& path, bool weighs_by_energy);

}  // namespace reprise::harness
