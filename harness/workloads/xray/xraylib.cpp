#include <fmt/format.h>
#include <xraylib.h>

#include <memory>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/workloads/xray/compounds.hpp"

namespace reprise::harness::radiography {

CompoundAt look_up(const std::string& compound, double energy) {
  xrl_error* raised = nullptr;
  CompoundAt found{CS_Total_CP(compound.c_str(), energy, &raised)};
  if (raised == nullptr)
    found.delta_per_density = 1 - Refractive_Index_Re(compound.c_str(), energy, 1, &raised);
  const std::unique_ptr<xrl_error, decltype(&xrl_error_free)> error(raised, xrl_error_free);
  if (error != nullptr) {
    const bool is_known = CS_Total_CP(compound.c_str(), 30, nullptr) > 0;
    throw InputError(
        is_known
            ? fmt::format("xraylib has no data for '{}' at {} keV; give a table", compound, energy)
            : fmt::format("material '{}' is no formula such as Al or H2O, nor a name of "
                          "NIST's such as 'Water, Liquid'",
                          printable(compound)));
  }
  return found;
}

std::optional<double> usual_density(const std::string& compound) {
  const double element = ElementDensity(SymbolToAtomicNumber(compound.c_str(), nullptr), nullptr);
  if (element > 0) return element;
  const std::unique_ptr<compoundDataNIST, decltype(&FreeCompoundDataNIST)> named(
      GetCompoundDataNISTByName(compound.c_str(), nullptr), FreeCompoundDataNIST);
  return named ? std::optional(named->density) : std::nullopt;
}

}  // namespace reprise::harness::radiography
