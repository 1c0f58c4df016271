// Applies a program to whole arrays on the host.
#pragma once

#include "reference/jit/program.hpp"

namespace reprise::reference {

// `result` gets each element's results, or a reduction's totals. Throws std::overflow_error if an
// integer does not fit its array.
void map(const jit::Program& program, const jit::Data& data, void* result);

}  // namespace reprise::reference
