#include "reference/sde/passage.hpp"

namespace reprise::sde {

Numbers passage_times(const Sample& sample) {
  const System& system = sample.system;
  const double tick =
      system.drift.precision == jit::Precision::f32 ? static_cast<float>(system.dt) : system.dt;
  Numbers times = sample.last(system.variables - 1);
  for (double& time : times) {
    // SRK2 adds half a step, if its predictor is the first to meet the condition.
    const double later_steps = std::floor(time / tick + 0.25);
    const double taken = static_cast<double>(sample.ensemble.steps) - later_steps;
    time = time > 0 ? std::max(0.0, taken - 0.5) * system.dt : INFINITY;
  }
  return times;
}

Passage passage_of(const Sample& sample) {
  Passage found{.times = passage_times(sample)};
  const auto count = static_cast<double>(found.times.size());
  std::erase(found.times, INFINITY);
  const double share = static_cast<double>(found.times.size()) / count;
  // That all paths passed, or none, does not make the chance certain.
  found.share = {share, std::sqrt(std::max(share * (1 - share), 1 / count) / count)};
  if (found.times.empty()) return found;
  found.mean = mean_of(found.times);
  found.mean.error = std::hypot(found.mean.error, sample.system.dt / 2);
  found.variance = variance_of_any(found.times);
  return found;
}

}  // namespace reprise::sde
