#pragma once

#include <string>

#include "reference/motif/model.hpp"

namespace reprise::harness::motif_adapter {

// A sequence logo as PNG. A column's height is its information, from 0 to 2 bits.
std::string draw_logo(const motif::Counts& matrix);

}  // namespace reprise::harness::motif_adapter
