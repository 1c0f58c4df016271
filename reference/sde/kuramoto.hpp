#pragma once

#include "reference/sde/model.hpp"

namespace reprise::reference {

// Takes `count` steps from step `first`, and writes the field from that step to the last.
template <class Real>
void advance_kuramoto(const sde::Kuramoto& model, const sde::Oscillators<Real>& arrays,
                      std::int64_t first, std::int64_t count);

// Counts each member's phases in `bins` equal bins from -pi to pi. The members' rows lie `stride`
// counts apart.
template <class Real>
void count_phases(const sde::Kuramoto& model, const Real* phases, int bins, std::int64_t stride,
                  std::int64_t* counts);

}  // namespace reprise::reference
