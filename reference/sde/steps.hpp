// The usual steps of a run, and whether their length biases a result.
#pragma once

#include "reference/sde/model.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::sde {

// 0.01 if omega is 0. Otherwise a hundredth of the drive's period, or a smaller whole part of it,
// up to 0.125.
double usual_dt(double omega);

// An eighth of the way through the measured steps, and if it can be, after whole turns of the
// drive.
std::int64_t usual_probe(const System& system, const Ensemble& ensemble, double omega);

// Whether the run at twice the step shows a bias that matters, in a result of this size.
bool is_biased(const Ensemble& ensemble, const Estimate& fine, const Estimate& coarse, double size);

}  // namespace reprise::sde
