// The spectrum, and what each mesh does to each of its energies.
#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "formats/table.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/xray/compounds.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::xray_adapter {
namespace {

constexpr std::size_t max_energies = 4096;
constexpr std::size_t max_formula_length = 200;
constexpr double max_mu = 1e12;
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

class Material {
 public:
  explicit Material(std::string name) : name_(std::move(name)) {
    if (!names_a_file(name_)) {
      if (name_.size() > max_formula_length)
        throw InputError(
            fmt::format("a material's name is over {} characters", max_formula_length));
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

  bool is_table() const { return table_.has_value(); }

  CompoundAt at(double energy) const {
    if (same_name(name_, "vacuum")) return {};
    return table_ ? CompoundAt{interpolate(energy)} : look_up(name_, energy);
  }

  double density() const {
    if (table_ || same_name(name_, "vacuum")) return 1;
    if (const auto density = usual_density(name_)) return *density;
    at(30);  // An unknown name is the better complaint.
    throw InputError(fmt::format("material '{}' needs a density", name_));
  }

 private:
  // Log against log. An absorption edge is two rows of one energy, so no interval spans it.
  double interpolate(double energy) const {
    const InputTable& table = *table_;
    for (std::int64_t row = table.rows() - 1; row >= 0; --row) {
      const auto below = table[row];
      if (below[0] == energy) return below[1];
      if (below[0] > energy || row + 1 == table.rows() || table[row + 1][0] < energy) continue;
      const auto above = table[row + 1];
      return below[1] * std::pow(above[1] / below[1],
                                 std::log(energy / below[0]) / std::log(above[0] / below[0]));
    }
    throw InputError(fmt::format("'{}' covers {} to {} keV, and the beam has {}", name_,
                                 table[0][0], table[table.rows() - 1][0], energy));
  }

  std::string name_;
  std::optional<InputTable> table_;
};

struct Photons {
  double energy;
  double weight;
};

std::vector<Photons> read_spectrum(const Parameters& parameters) {
  if (!parameters.has("spectrum")) return {{parameters.real("energy"), 1}};
  const std::string& path = parameters.text("spectrum");
  const InputTable table(
      path, {energy_column(),
             {.name = "count",
              .synonyms = "counts photons n intensity fluence flux weight weights probability",
              .excluded = "energy"}});
  const bool integrates = parameters.text("response") == "integrating";
  std::vector<Photons> spectrum;
  double total = 0;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    const Photons photons{table[row][0], table[row][1] * (integrates ? table[row][0] : 1)};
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

class Lists {
 public:
  Lists(const Parameters& parameters, std::size_t parts) : parameters_(parameters), parts_(parts) {}

  // Empty if it is not set.
  std::vector<double> numbers(const std::string& name, double least, double most) const {
    if (!parameters_.has(name)) return {};
    auto values = parse_reals(name, parameters_.text(name), least, most);
    require_one_each(name, values.size());
    return values;
  }

  // NIST's names have commas.
  std::vector<Material> materials() const {
    if (!parameters_.has("material")) return {};
    const std::string& text = parameters_.text("material");
    const bool keeps_commas = parts_ == 1 || text.find(';') != std::string::npos;
    std::vector<std::string> names;
    boost::split(names, text, boost::is_any_of(keeps_commas ? ";" : ","));
    require_one_each("material", names.size());
    std::vector<Material> materials;
    materials.reserve(names.size());
    for (const std::string& name : names) materials.emplace_back(boost::trim_copy(name));
    return materials;
  }

 private:
  void require_one_each(const std::string& name, std::size_t count) const {
    if (count != parts_)
      throw InputError(
          fmt::format("{} needs one value for each mesh: {}, not {}", name, parts_, count));
  }

  const Parameters& parameters_;
  std::size_t parts_;
};

}  // namespace

std::vector<xray::Line> spectrum_of(Parameters& parameters, const std::vector<int>& parents) {
  parameters.require_exclusive("material", {"mu"});
  if (parameters.has("material")) parameters.resolve("mu", {});
  const Lists lists(parameters, parents.size());
  const std::vector<double> given_mu = lists.numbers("mu", 0, max_mu);
  const std::vector<double> given_delta = lists.numbers("delta", -1, 0.5);
  const std::vector<Material> materials = lists.materials();
  std::vector<double> densities = lists.numbers("density", 0, 1e3);
  for (std::size_t part = densities.size(); part < materials.size(); ++part)
    densities.push_back(materials[part].density());
  if (parameters.text("mode") == "refraction" && given_delta.empty() &&
      (materials.empty() || std::ranges::any_of(materials, &Material::is_table)))
    throw InputError("mode=refraction needs delta, or materials that xraylib knows");
  std::optional<Material> of_volume;
  if (parameters.has("volume_material")) of_volume.emplace(parameters.text("volume_material"));
  const double centimetres =
      unit_named(PhysicalQuantity::length, parameters.text("unit"))->in(PhysicalUnit{0.01L}, 1);

  std::vector<xray::Line> lines;
  for (const auto [energy, weight] : read_spectrum(parameters)) {
    xray::Line own{.weight = weight};
    if (of_volume) own.volume_mu = of_volume->at(energy).mass_attenuation * centimetres;
    for (std::size_t part = 0; part < parents.size(); ++part) {
      if (materials.empty()) {
        own.mu[part] = given_mu[part];
      } else {
        const CompoundAt found = materials[part].at(energy);
        own.mu[part] = found.mass_attenuation * densities[part] * centimetres;
        own.delta[part] = found.delta_per_density * densities[part];
      }
      if (!given_delta.empty())
        own.delta[part] = given_delta[part] * std::pow(parameters.real("energy") / energy, 2);
      if (own.mu[part] > max_mu || own.delta[part] > 0.5)
        throw InputError(
            fmt::format("mesh {} has too large a mu or delta at {} keV", part + 1, energy));
    }
    xray::Line& line = lines.emplace_back(own);
    for (std::size_t part = 0; part < parents.size(); ++part) {
      if (parents[part] < 0) continue;
      line.mu[part] -= own.mu[parents[part]];
      line.delta[part] -= own.delta[parents[part]];
    }
  }
  return lines;
}

}  // namespace reprise::harness::xray_adapter
