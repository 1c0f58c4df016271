// What a field does between its samples. Interval arithmetic finds it, however short it is.
#pragma once

#include <optional>

#include "reference/spin/model.hpp"

namespace reprise::spin {

struct FoundEdges {
  Edges edges;
  bool are_all = true;        // Otherwise there were too many to find or to keep.
  bool follow_noise = false;  // Some move with a noise, and those are left out.
};

// Those of the waveforms, and of the formulas' comparisons, roundings, abs, min and max.
FoundEdges find_edges(const Model& model, const Inputs& inputs, std::int64_t members);

// The shortest time in which a formula changes much without a jump, if that is far below a step.
std::optional<double> unresolved_time(const Model& model, const Inputs& inputs,
                                      std::int64_t member);

}  // namespace reprise::spin
