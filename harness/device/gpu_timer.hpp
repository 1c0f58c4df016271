// Times work on a stream, one cold call a sample.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "harness/measure/sampling.hpp"
#include "harness/report/record.hpp"

namespace reprise::harness {

struct TimedWork {
  cudaStream_t stream = nullptr;
  std::function<void()> before_sample;  // Not timed.
  std::function<void()> call;           // Has run once already, so its kernels are loaded.
  bool synchronises = false;
  SamplingLimits limits;
};

// Sets the run's `seconds` and `clock_events`, and the safeguard that no work escaped the clock.
void time_on_gpu(const TimedWork& work, RunRecord& run);

}  // namespace reprise::harness
