// Times GPU work in the user's own process. Installed only by a build with CUDA.
#pragma once

#include <cuda_runtime_api.h>

#include "gpu/support/error.hpp"
#include "harness/core/api/timing.hpp"

namespace reprise {

namespace harness {
Measurement time_checked_call(cudaStream_t stream, const std::function<void()>& call,
                              const TimingOptions& options);
}  // namespace harness

// `call` queues its work on `stream`, which is of the current device. Each sample is one call with
// a cold L2 cache, and has no launch gaps in it. Throws gpu::CudaError if a launch fails.
inline Measurement time_gpu(cudaStream_t stream, const std::function<void()>& call,
                            const TimingOptions& options = {}) {
  // Inline, because the caller may have its own copy of the runtime, and only that knows.
  const auto checked = [&] {
    call();
    gpu::check(cudaGetLastError());
  };
  return harness::time_checked_call(stream, checked, options);
}

}  // namespace reprise
