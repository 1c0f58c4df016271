#include "harness/core/measure/other_work.hpp"

#include <chrono>
#include <thread>

#include "harness/core/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

constexpr int tries = 3;
constexpr double pause_seconds = 0.25;  // NVML samples the load five times a second.

}  // namespace

bool OtherWork::look(double seconds_back) {
  const std::optional<std::string> found = look_(seconds_back);
  if (found) seen_ = found;
  return found.has_value();
}

std::optional<std::string> OtherWork::measure_alone(const std::function<void()>& measure) {
  for (int attempt = 0; attempt < tries; ++attempt) {
    for (bool busy = look(0); busy; busy = look(pause_seconds)) {
      if (patience_seconds_ <= 0) return seen_;
      std::this_thread::sleep_for(std::chrono::duration<double>(pause_seconds));
      patience_seconds_ -= pause_seconds;
    }
    const Stopwatch clock;
    measure();
    if (!look(clock.seconds())) return std::nullopt;
  }
  return seen_;
}

}  // namespace reprise::harness
