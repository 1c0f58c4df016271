// Times a call that launches on streams of its own, as a framework does, and may return early.
#pragma once

#include <functional>

#include "harness/core/measure/sampling.hpp"

namespace reprise::harness {

struct TracedCall {
  std::function<void()> before_sample;  // Not timed.
  std::function<void()> call;           // Has run already, so it has nothing left to compile.
  SamplingLimits limits;
  bool wants_energy = false;  // The card must then have a counter.
};

// On the selected device, one cold call a sample. The time is that for which the GPU is busy, with
// what one launch adds, or the wall time where that would flatter the call.
Timed time_by_tracing(const TracedCall& work);

// The kernels and copies of one more call, whose time was taken before. Empty if it has none, or if
// anything goes wrong.
std::optional<Trace> trace_one_call(const std::function<void()>& call, double seconds);

// Calls it once, and tells whether that gave the GPU any work. True if there is no telling.
bool launches_work(const std::function<void()>& call);

}  // namespace reprise::harness
