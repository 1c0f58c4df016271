// How an ensemble's batches are shared among threads, and how their outputs are written.
#pragma once

#include <atomic>
#include <utility>

#include "reference/spin/projections.hpp"
#include "reference/support/threads.hpp"

namespace reprise::spin {

// Calls body(one of the batches, count_steps). The body passes count_steps those that it has taken.
void share_batches(const Model& model, std::span<const std::int64_t> batches,
                   const std::function<void(double)>& progress, const auto& body) {
  constexpr std::int64_t reported_steps = 1 << 16;
  const double all = static_cast<double>(model.steps()) * static_cast<double>(batches.size()) *
                     model.ensemble.batch(0).count;
  std::atomic<std::int64_t> done = 0;
  parallel_for(
      std::ssize(batches),
      [&](std::int64_t i) {
        std::int64_t unreported = 0;
        body(batches[i], [&](std::int64_t steps) {
          unreported += steps;
          if (unreported < reported_steps) return;
          done += std::exchange(unreported, 0);
          if (progress && thread_index() == 0) progress(static_cast<double>(done) / all);
        });
      },
      progress);
}

inline bool is_recorded(const Model& model, const Outputs& outputs, std::int64_t time) {
  return time == model.intervals || outputs.moments != nullptr || outputs.states != nullptr;
}

// The state of a batch's realisation number `which`, after `time` intervals. At each time, the
// realisations must come in order.
inline void record(const Model& model, const Outputs& outputs, std::int64_t batch, int which,
                   std::int64_t time, std::span<const Complex> state) {
  const Batch own = model.ensemble.batch(batch);
  const std::int64_t row = own.member * model.ensemble.realisations + own.first + which;
  const std::int64_t times = model.intervals + 1;
  const std::array values = projections_of(state);
  // Welford's update.
  const auto add_to = [&](Moments& moments) {
    if (which == 0) moments = {};
    for (int axis = 0; axis < 3; ++axis) {
      const double gap = values[axis] - moments.means[axis];
      moments.means[axis] += gap / (which + 1);
      moments.variances[axis] +=
          (gap * (values[axis] - moments.means[axis]) - moments.variances[axis]) / (which + 1);
    }
  };
  if (outputs.moments != nullptr) add_to(outputs.moments[batch * times + time]);
  if (outputs.states != nullptr)
    std::ranges::copy(state, outputs.states + (row * times + time) * model.levels);
  if (time < model.intervals) return;
  if (outputs.final_moments != nullptr) add_to(outputs.final_moments[batch]);
  if (outputs.final_state != nullptr)
    std::ranges::copy(state, outputs.final_state + row * model.levels);
}

}  // namespace reprise::spin
