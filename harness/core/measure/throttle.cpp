#include "harness/core/measure/throttle.hpp"

#include <algorithm>

namespace reprise::harness {
namespace {

constexpr double throttled_below = 0.75;
constexpr double pause_step_seconds = 0.05;
constexpr double max_pause_seconds = 0.5;
constexpr std::size_t rests_tried = 4;  // Half a second in all.

}  // namespace

// A clock that no rest brings up was set there, or is held there for good.
bool ThrottleFilter::is_locked() const {
  return kept_clocks_.empty() && dropped_clocks_.size() > rests_tried;
}

double ThrottleFilter::add(double seconds, std::optional<double> clock_hz) {
  if (clock_hz && *clock_hz < throttled_below * default_clock_hz_) {
    dropped_.add(seconds);
    dropped_clocks_.push_back(*clock_hz);
    if (is_locked()) return 0;
    return pause_seconds_ = std::min(pause_seconds_ + pause_step_seconds, max_pause_seconds);
  }
  kept_.add(seconds);
  if (clock_hz) kept_clocks_.push_back(*clock_hz);
  return pause_seconds_ = 0;
}

bool ThrottleFilter::done(double wall_seconds) {
  stopped_ = kept_.reason_to_stop(wall_seconds);
  const bool has_enough = is_locked()
                              ? dropped_.reason_to_stop(wall_seconds).has_value()
                              : dropped_clocks_.size() >= 2 && wall_seconds >= wall_seconds_;
  if (!stopped_ && has_enough) stopped_ = "throttled";
  return stopped_.has_value();
}

Timing ThrottleFilter::summary() const {
  const bool never_recovered = stopped_ == "throttled";
  Timing timing = (never_recovered ? dropped_ : kept_).summary();
  timing.stopped = stopped_.value();
  timing.throttled_samples = std::ssize(dropped_clocks_);
  const std::vector<double>& clocks = never_recovered ? dropped_clocks_ : kept_clocks_;
  if (!clocks.empty()) timing.sm_clock_hz = median_of(clocks);
  return timing;
}

}  // namespace reprise::harness
