// Device memory that is taken and given back in a stream's order, so that neither waits.
#pragma once

#include "gpu/support/resources.hpp"

namespace reprise::gpu {

struct ReturnToPool {
  void operator()(void* memory) const {
    if (cudaFreeAsync(memory, stream) != cudaSuccess && std::uncaught_exceptions() == 0)
      std::fputs("warning: cannot return memory to a CUDA stream's pool\n", stderr);
  }

  cudaStream_t stream;
};

using Pooled = std::unique_ptr<void, ReturnToPool>;

inline Pooled make_pooled(std::int64_t bytes, cudaStream_t stream) {
  void* memory = nullptr;
  check(cudaMallocAsync(&memory, bytes, stream));
  return {memory, {stream}};
}

}  // namespace reprise::gpu
