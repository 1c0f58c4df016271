#include <fmt/format.h>
#include <xraylib.h>

#include <memory>

#include "formats/materials/compounds.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

auto nist_compound(const std::string& name) {
  return std::unique_ptr<compoundDataNIST, decltype(&FreeCompoundDataNIST)>(
      GetCompoundDataNISTByName(name.c_str(), nullptr), FreeCompoundDataNIST);
}

// An error names `compound`, of which the formula may be a part.
CompoundAt look_up_formula(const char* formula, double energy, const std::string& compound) {
  xrl_error* raised = nullptr;
  CompoundAt found{CS_Total_CP(formula, energy, &raised)};
  if (raised == nullptr)
    found.delta_per_density = 1 - Refractive_Index_Re(formula, energy, 1, &raised);
  const std::unique_ptr<xrl_error, decltype(&xrl_error_free)> error(raised, xrl_error_free);
  if (error != nullptr) {
    const bool is_known = CS_Total_CP(formula, 30, nullptr) > 0;
    throw InputError(
        is_known
            ? fmt::format("xraylib has no data for '{}' at {} keV; give a table", compound, energy)
            : fmt::format("material '{}' is no formula such as Al or H2O, nor a name of "
                          "NIST's such as 'Water, Liquid'",
                          printable(compound)));
  }
  return found;
}

}  // namespace

CompoundAt look_up_compound(const std::string& compound, double energy) {
  const auto named = nist_compound(compound);
  if (named == nullptr) return look_up_formula(compound.c_str(), energy, compound);
  // xraylib 4.0 would try the name as a formula first, and its parser leaks when it fails.
  CompoundAt sum;
  for (int index = 0; index < named->nElements; ++index) {
    const std::unique_ptr<char, decltype(&xrlFree)> symbol(
        AtomicNumberToSymbol(named->Elements[index], nullptr), xrlFree);
    const CompoundAt element = look_up_formula(symbol.get(), energy, compound);
    sum.mass_attenuation += named->massFractions[index] * element.mass_attenuation;
    sum.delta_per_density += named->massFractions[index] * element.delta_per_density;
  }
  return sum;
}

std::optional<double> usual_density(const std::string& compound) {
  const double element = ElementDensity(SymbolToAtomicNumber(compound.c_str(), nullptr), nullptr);
  if (element > 0) return element;
  const auto named = nist_compound(compound);
  return named ? std::optional(named->density) : std::nullopt;
}

}  // namespace reprise::harness
