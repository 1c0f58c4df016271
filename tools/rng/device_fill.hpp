#pragma once

#include <span>
#include <variant>

#include "reference/rng/generators.hpp"

namespace reprise::harness::rng_adapter {

using DeviceValues = std::variant<std::span<std::uint32_t>, std::span<float>, std::span<double>>;

// Returns when the values are written. A build without CUDA throws EnvironmentError.
void fill_on_device(const rng::State& state, const DeviceValues& values);

}  // namespace reprise::harness::rng_adapter
