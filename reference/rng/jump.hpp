// Jump-ahead, in a time that grows with the offset's digits.
#pragma once

// GCC warns falsely about its copies once they are inlined.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/multiprecision/cpp_int.hpp>
#pragma GCC diagnostic pop

#include <optional>

#include "reference/rng/generators.hpp"

namespace reprise::rng {

// Without expression templates, which would dangle behind `auto`.
using Offset = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                             boost::multiprecision::et_off>;

// Skips exactly this many outputs, wrapping at the period. Throws std::invalid_argument if
// negative.
State jump(const State& state, const Offset& outputs);

// A torus generator's lanes lie this far apart on one orbit, so after as many outputs each repeats
// its neighbour.
std::optional<Offset> lane_spacing(Generator generator);

}  // namespace reprise::rng
