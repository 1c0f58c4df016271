// Known answers that were computed by other programs.
#pragma once

#include <string>

#include "harness/core/support/installation.hpp"
#include "harness/core/support/json.hpp"
#include "reference/lattice/lattice.hpp"

namespace reprise::test {

inline harness::Json oracles(const std::string& folder, const std::string& kind) {
  return harness::read_json(harness::datasets_folder() / folder / "oracles.json", 1 << 20).at(kind);
}

inline lattice::Lattice lattice_of(const harness::Json& entry) {
  const std::vector<int> sides = entry.at("dims");
  return {static_cast<int>(sides.size()), sides[0], sides[1], sides.size() == 3 ? sides[2] : 1};
}

}  // namespace reprise::test
