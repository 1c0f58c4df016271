// `reprise cost`, and `reprise compare` on its files.
#pragma once

#include <memory>
#include <optional>

#include "harness/cli/commands.hpp"

namespace reprise::harness {

std::shared_ptr<const Extension> cost_command();

// The exit status; or nothing, if the files are of another kind.
std::optional<int> compare_costs(const CompareRequest& request);

}  // namespace reprise::harness
