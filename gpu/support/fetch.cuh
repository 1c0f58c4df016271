// Copies from global to shared memory that pass through no register, so any number can be in
// flight.
#pragma once

#include <cuda_pipeline_primitives.h>

namespace reprise::gpu {

// Starts to copy one element, or writes zero if it is not `present`.
template <class T>
__device__ void fetch(T& shared, const T* global, bool present) {
  if (present) {
    __pipeline_memcpy_async(&shared, global, sizeof(T));
  } else {
    shared = T{};
  }
}

// Waits for the whole block's fetches.
__device__ inline void finish_fetches() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

}  // namespace reprise::gpu
