#pragma once

#include <span>
#include <vector>

#include "reference/spin/model.hpp"

namespace reprise::spin {

enum class Interpolation { linear, hold, cubic };

// The times rise, and there are at least two. Outside them the waveform is 0, or with `holds_ends`
// the nearest sample. The pieces cover all time.
std::vector<Piece> pieces_of(std::span<const double> times, std::span<const double> values,
                             Interpolation interpolation, bool holds_ends);

}  // namespace reprise::spin
