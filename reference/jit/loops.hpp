// The benchmark's formulas as plain C++, which show what interpreting them costs.
#pragma once

#include "reference/jit/program.hpp"

namespace reprise::jit {

enum class Example { reduction, map, hotspot, nn, pathfinder };

}  // namespace reprise::jit

namespace reprise::reference {

// The arrays are FP32, or 32-bit integers for pathfinder, and in the order of their first use in
// the example's formula, as the scalars are.
void run_by_hand(jit::Example example, const jit::Data& data, void* result);

}  // namespace reprise::reference
