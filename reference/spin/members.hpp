// How a sweep's members are shared among threads.
#pragma once

#include <atomic>
#include <stdexcept>

#include "reference/spin/model.hpp"
#include "reference/support/threads.hpp"

namespace reprise::spin {

inline void require_no_noise(const Model& model) {
  if (model.has_noise()) throw std::invalid_argument("a model with noise needs evolve_ensembles");
}

// Calls body(some of the members, report), with about `part_steps` steps in each call. The body may
// call report(which of its members, the share of that one that is done). If members are few and
// long, one call gets them all, and the threads are left to it.
void share_members(const Model& model, std::span<const std::int64_t> members,
                   std::int64_t part_steps, const std::function<void(double)>& progress,
                   const auto& body) {
  const std::int64_t count = std::ssize(members);
  const bool are_few = std::min(model.intervals, model.steps() / part_steps) > count;
  std::atomic<std::int64_t> done = 0;
  const auto report = [&](std::int64_t which, double share) {
    if (progress && thread_index() == 0)
      progress((static_cast<double>(done + which) + share) / static_cast<double>(count));
  };
  parallel_ranges(count, are_few ? count + 1 : 1 + part_steps / model.steps(),
                  [&](std::int64_t first, std::int64_t end) {
                    body(members.subspan(first, end - first), report);
                    done += end - first;
                  });
}

}  // namespace reprise::spin
