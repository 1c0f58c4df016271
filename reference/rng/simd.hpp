// An array fill on one core's vector units. Built by GCC for x86-64, it chooses AVX-512, AVX2 or
// the baseline at run time.
#pragma once

#include <span>

#include "reference/rng/generators.hpp"

namespace reprise::rng {

// Writes the serial sequence from `state`, and returns the state after it. T is std::uint32_t,
// float or double.
template <class T>
State simd_fill(const State& state, std::span<T> values);

}  // namespace reprise::rng
