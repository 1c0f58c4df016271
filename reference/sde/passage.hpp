// First-passage times, from a run of a system that stopped_when() has made.
#pragma once

#include <cmath>

#include "reference/sde/sample.hpp"

namespace reprise::sde {

// Each path's: the middle of the step in which it stopped, 0 if it never moved, or infinity.
Numbers passage_times(const Sample& sample);

struct Passage {
  Numbers times;  // The finite ones.
  Estimate share;
  // Of those times, or NaN. The mean's error includes half a step.
  Estimate mean{NAN, NAN, 0};
  Estimate variance{NAN, NAN, 0};
};

// For paths of one member.
Passage passage_of(const Sample& sample);

}  // namespace reprise::sde
