#include "formats/materials/compounds.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {

CompoundAt look_up_compound(const std::string& compound, double /*energy*/) {
  throw EnvironmentError("this build has no xraylib to look up '" + compound +
                         "'. Give a table, or install libxrl-dev and build again");
}

std::optional<double> usual_density(const std::string& /*compound*/) {
  return std::nullopt;
}

}  // namespace reprise::harness
