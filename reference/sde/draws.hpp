// Random starts, from formulas in a uniform number.
#pragma once

#include "reference/jit/program.hpp"
#include "reference/support/view.hpp"

namespace reprise::sde {

// Fills `values`, (results, members, paths). The program is FP64, and its scalars are a number that
// is uniform on (0, 1) and then a row of `constants`, (members, names). Every member has the same
// uniform numbers.
void draw_starts(const jit::Program& program, View<const double, 2> constants,
                 View<double, 3> values, std::uint64_t seed);

}  // namespace reprise::sde
