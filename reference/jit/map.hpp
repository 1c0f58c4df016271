// Applies a program to whole arrays on the host.
#pragma once

#include <functional>

#include "reference/jit/pack_functions.hpp"
#include "reference/jit/program.hpp"

namespace reprise::reference {

// `result` gets each element's results, or a reduction's totals. Throws std::overflow_error if an
// integer does not fit its array. `progress` is told the share that is done.
void map(const jit::Program& program, const jit::Data& data, void* result,
         const std::function<void(double)>& progress = {}, jit::Maths maths = jit::Maths::plain);

}  // namespace reprise::reference
