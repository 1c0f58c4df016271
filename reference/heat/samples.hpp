// Bodies of two phases, for trials.
#pragma once

#include <span>

#include "reference/heat/model.hpp"

namespace reprise::heat {

// The composite is of overlapping spheres. The laminate's layers lie across x.
enum class Sample { composite, uniform, laminate, checkerboard, sphere };

// `fraction` is the share of the second phase. Throws std::invalid_argument.
void fill_sample(std::span<std::uint8_t> phases, const Box& box, Sample sample, double fraction,
                 std::uint64_t seed);

}  // namespace reprise::heat
