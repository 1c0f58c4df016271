// Keeps measurements clear of other processes' work on the GPU.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace reprise::harness {

inline constexpr double usual_patience_seconds = 5;

class OtherWork {
 public:
  // Describes the other work that goes on now, or went on in so many seconds before.
  using Look = std::function<std::optional<std::string>(double seconds_back)>;

  // It waits no longer than `patience_seconds`, over all measurements.
  OtherWork(Look look, double patience_seconds)
      : look_(std::move(look)), patience_seconds_(patience_seconds) {}

  // Waits for other work to end, measures, and measures again if there was some meanwhile. Returns
  // the work if that did not help: whatever `measure` found is then spoilt.
  std::optional<std::string> measure_alone(const std::function<void()>& measure);

  // The last that it saw, even if that has ended.
  const std::optional<std::string>& seen() const { return seen_; }

 private:
  bool look(double seconds_back);

  Look look_;
  double patience_seconds_;
  std::optional<std::string> seen_;
};

}  // namespace reprise::harness
