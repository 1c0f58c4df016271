#include "harness/core/measure/energy.hpp"

#include <chrono>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

#include "harness/core/support/stopwatch.hpp"

namespace reprise::harness {
namespace {

constexpr auto poll_interval = std::chrono::milliseconds(1);
constexpr double idle_window_seconds = 0.3;
// The first steps after the work starts still count power from before it.
constexpr double lead_in_share = 0.2;
// In windows.
constexpr double patience = 3;

struct Step {
  double seconds = 0;
  double joules = 0;
};

struct Window {
  double seconds = 0;
  double watts = 0;
  double step_seconds = 0;
};

Window watch(const EnergyCounter& counter, double window_seconds) {
  const Stopwatch clock;
  std::vector<Step> steps;
  Step last{0, counter.joules()};
  while (steps.empty() || steps.back().seconds - steps.front().seconds < window_seconds) {
    std::this_thread::sleep_for(poll_interval);
    const double joules = counter.joules();
    const double now = clock.seconds();
    if (joules < last.joules) throw std::runtime_error("the energy counter went backwards");
    if (joules > last.joules) {
      last = {now, joules};
      if (now > lead_in_share * window_seconds) steps.push_back(last);
    } else if (now - last.seconds > patience * window_seconds) {
      throw std::runtime_error("the energy counter does not advance");
    }
  }
  const double seconds = last.seconds - steps.front().seconds;
  return {.seconds = seconds,
          .watts = (last.joules - steps.front().joules) / seconds,
          .step_seconds = seconds / static_cast<double>(steps.size() - 1)};
}

}  // namespace

Energy measure_energy(const EnergyCounter& counter, const std::function<std::int64_t()>& batch,
                      double window_seconds) {
  auto watcher = std::async(std::launch::async, watch, std::cref(counter), window_seconds);
  const Stopwatch busy;
  std::int64_t calls = 0;
  do {
    calls += batch();
  } while (watcher.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  const double seconds_per_call = busy.seconds() / static_cast<double>(calls);

  try {
    const Window window = watcher.get();
    return {.joules = window.watts * seconds_per_call,
            .source = counter.source,
            .watts = window.watts,
            .window_seconds = window.seconds,
            .calls = window.seconds / seconds_per_call,
            .counter_step_seconds = window.step_seconds};
  } catch (const std::exception& error) {
    return {.reason = error.what()};
  }
}

EnergySource probe_energy(const std::function<EnergyCounter()>& open) {
  try {
    const EnergyCounter counter = open();
    return {.source = counter.source, .idle_watts = watch(counter, idle_window_seconds).watts};
  } catch (const std::exception& error) {
    return {.reason = error.what()};
  }
}

}  // namespace reprise::harness
