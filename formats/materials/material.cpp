#include "formats/materials/material.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t max_energies = 4096;
constexpr std::size_t max_formula_length = 200;
constexpr const char* hardly_kev =
    "the energy can hardly be in keV; write its unit in a header, as in energy (MeV)";

TableColumn energy_column() {
  return {"energy", "energies photonenergy e", PhysicalQuantity::energy, "keV"};
}

// A table's name has an extension, and a formula's stops are followed by digits.
bool names_a_file(const std::string& name) {
  const std::string extension = Path(name).extension();
  return extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0;
}

}  // namespace

Material::Material(std::string name) : name_(std::move(name)) {
  if (!names_a_file(name_)) {
    if (name_.size() > max_formula_length)
      throw InputError(fmt::format("a material's name is over {} characters", max_formula_length));
    return;
  }
  const TableColumn attenuation{
      .name = "attenuation",
      .synonyms =
          "massattenuation murho muoverrho μρ µρ mu mac totalattenuation total "
          "totalattenuationwithcoherentscattering",
      .quantity = PhysicalQuantity::mass_attenuation,
      .unit = "cm2/g",
      .excluded = "linear length en μen µen absorption transmission"};
  const InputTable& table = table_.emplace(name_, std::vector{energy_column(), attenuation});
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    table.require(table[row][0] > 0 && table[row][1] > 0, row, "both must be above 0");
    table.require(row == 0 || table[row][0] >= table[row - 1][0], row, "the energy falls");
  }
  table.require(table[0][0] > 0.009 || !table.stated_unit(0).empty(), 0, hardly_kev);
}

CompoundAt Material::at(double energy) const {
  if (same_name(name_, "vacuum")) return {};
  return table_ ? CompoundAt{interpolate(energy)} : look_up_compound(name_, energy);
}

double Material::density() const {
  if (table_ || same_name(name_, "vacuum")) return 1;
  if (const auto density = usual_density(name_)) return *density;
  at(30);  // An unknown name is the better complaint.
  throw InputError(fmt::format("material '{}' needs a density", name_));
}

// Log against log. An absorption edge is two rows of one energy, so no interval spans it.
double Material::interpolate(double energy) const {
  const InputTable& table = *table_;
  for (std::int64_t row = table.rows() - 1; row >= 0; --row) {
    const auto below = table[row];
    if (below[0] == energy) return below[1];
    if (below[0] > energy || row + 1 == table.rows() || table[row + 1][0] < energy) continue;
    const auto above = table[row + 1];
    return below[1] * std::pow(above[1] / below[1],
                               std::log(energy / below[0]) / std::log(above[0] / below[0]));
  }
  throw InputError(fmt::format("'{}' covers {} to {} keV, and the beam has {}", name_, table[0][0],
                               table[table.rows() - 1][0], energy));
}

std::vector<Photons> read_spectrum(const std::string& path, bool weighs_by_energy) {
  const InputTable table(
      path, {energy_column(),
             {.name = "count",
              .synonyms = "counts photons n intensity fluence flux weight weights probability",
              .excluded = "energy"}});
  std::vector<Photons> spectrum;
  double total = 0;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    const Photons photons{table[row][0], table[row][1] * (weighs_by_energy ? table[row][0] : 1)};
    table.require(table[row][1] >= 0, row, "the count is negative");
    if (table[row][1] == 0) continue;
    table.require(photons.energy > 0, row, "the energy must be above 0");
    spectrum.push_back(photons);
    total += photons.weight;
  }
  if (spectrum.empty() || spectrum.size() > max_energies)
    throw InputError(fmt::format("'{}' must have photons at 1 to {} energies", path, max_energies));
  table.require(std::ranges::max(spectrum, {}, &Photons::energy).energy > 0.2 ||
                    !table.stated_unit(0).empty(),
                0, hardly_kev);
  for (Photons& photons : spectrum) photons.weight /= total;
  // So few would be lost beside the others in FP32.
  std::erase_if(spectrum, [](const Photons& photons) { return photons.weight < 1e-30; });
  return spectrum;
}

}  // namespace reprise::harness
