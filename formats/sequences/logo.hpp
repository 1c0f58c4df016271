#pragma once

#include <string>

#include "formats/sequences/motif_file.hpp"

namespace reprise::harness {

// A sequence logo as PNG. A column's height is its information, from 0 to 2 bits.
std::string draw_logo(const std::vector<BaseCounts>& matrix);

}  // namespace reprise::harness
