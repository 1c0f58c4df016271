// The C library's functions on whole vector registers, which glibc has for x86-64.
#pragma once

#include "reference/jit/program.hpp"

namespace reprise::jit {

// `plain` calls <cmath> for each element. `packed` is up to 20 times quicker, and is right to 4
// units in the last place, as CUDA's functions are.
enum class Maths { plain, packed };

// Returns false, and does nothing, if the operation has no such form.
template <class Real>
bool apply_to_packs(Op op, const Real* arguments, Real* results, int count);

}  // namespace reprise::jit
