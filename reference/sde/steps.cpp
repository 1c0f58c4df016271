#include "reference/sde/steps.hpp"

#include <cmath>
#include <numbers>

namespace reprise::sde {

double usual_dt(double omega) {
  constexpr double undriven = 0.01;
  constexpr double longest = 0.125;
  constexpr double steps_per_period = 100;
  if (omega == 0) return undriven;
  const double period = 2 * std::numbers::pi / std::abs(omega);
  return period / std::max(steps_per_period, std::ceil(period / longest));
}

std::int64_t usual_probe(const System& system, const Ensemble& ensemble, double omega) {
  const auto measured = static_cast<double>(ensemble.steps - ensemble.warmup);
  const double turn = 2 * std::numbers::pi / std::abs(omega * system.dt);
  double steps = measured / 8;
  if (system.is_driven() && turn < measured / 2)
    steps = turn * std::max(1.0, std::round(steps / turn));
  return ensemble.warmup + std::llround(steps);
}

bool is_biased(const Ensemble& ensemble, const Estimate& fine, const Estimate& coarse,
               double size) {
  constexpr double noticed_bias = 0.01;
  constexpr double runs_per_false_doubt = 1e4;
  return std::abs(fine.value - coarse.value) > noticed_bias * size &&
         differ(fine, coarse, runs_per_false_doubt * static_cast<double>(ensemble.members));
}

}  // namespace reprise::sde
