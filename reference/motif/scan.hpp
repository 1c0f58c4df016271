// The serial scans. Both append the same hits, in order.
#pragma once

#include "reference/motif/filter.hpp"

namespace reprise::motif {

// Scores every window, as the model defines it.
void scan_every_window(const Model& model, const Fragment& fragment, Hits& hits);

// Scores only the windows that pass the filter.
void scan_with_lookahead(const Model& model, const Filter& filter, const Fragment& fragment,
                         Hits& hits);

}  // namespace reprise::motif
