#pragma once

#include <functional>
#include <span>

#include "reference/sde/model.hpp"

namespace reprise::reference {

// Follows the `chosen` paths, which are in rising order among all members' paths, and writes their
// part of the outputs. The moments are over them alone. `progress` gets the share that is done.
void integrate_paths(
    const sde::System& system, const sde::Ensemble& ensemble, const sde::Inputs& inputs,
    std::span<const std::int64_t> chosen, const sde::Outputs& outputs,
    const std::function<void(double)>& progress = [](double) {});

}  // namespace reprise::reference
