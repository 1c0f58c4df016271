// One launch of a kernel: its arrays' contents, and the bounds as numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "reference/kernel_cost/program.hpp"

namespace reprise::kernel_cost {

// "256" or "16x16".
std::string to_string(const Extent& extent);

// Random whole numbers under `limit`: small ones add up exactly in any order, and are safe as
// indices. The bytes between the arrays become zeros.
void fill_arrays(const Kernel& kernel, const Launch& launch, std::span<std::byte> memory,
                 std::int64_t limit, std::uint64_t seed);

// The values at this launch of the bounds that hold for any. Empty where there is no bound.
using BoundValues = ByMetric<std::optional<double>>;
BoundValues bounds_at(const Kernel& kernel, const Launch& launch);

}  // namespace reprise::kernel_cost
