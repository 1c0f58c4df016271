// The sums along each axis on the CPU. plain.cpp has their formulas.
#pragma once

#include "reference/cluster/strips.hpp"

namespace reprise::cluster {

// Of the spins that the sweep starts from. The threads share the strips.
void tally_axes(const Sweep& sweep, const std::int32_t* waves, std::span<Strip> strips,
                std::span<AxisTally> tallies);

}  // namespace reprise::cluster
