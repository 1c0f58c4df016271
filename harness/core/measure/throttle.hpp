// Sets aside samples taken while the GPU's clock was held down.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/measure/sampling.hpp"

namespace reprise::harness {

class ThrottleFilter {
 public:
  explicit ThrottleFilter(double default_clock_hz, SamplingLimits limits = {})
      : default_clock_hz_(default_clock_hz),
        wall_seconds_(limits.wall_seconds),
        kept_(limits),
        dropped_(limits) {}

  // Returns how many seconds to let the card rest before the next sample.
  double add(double seconds, std::optional<double> clock_hz);

  bool done(double wall_seconds);

  // If the clock never came up, this is of the throttled samples, and stopped is "throttled".
  Timing summary() const;

 private:
  bool is_locked() const;

  double default_clock_hz_;
  double wall_seconds_;
  Samples kept_;
  Samples dropped_;
  std::vector<double> kept_clocks_;
  std::vector<double> dropped_clocks_;
  double pause_seconds_ = 0;
  std::optional<std::string> stopped_;
};

}  // namespace reprise::harness
