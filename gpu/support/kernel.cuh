// Launches with dynamic shared memory, and a caller's scratch memory cut into arrays.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include "gpu/support/error.hpp"
#include "gpu/support/launch.hpp"
#include "gpu/support/too_large.hpp"

namespace reprise::gpu {

struct Grid {
  std::int64_t blocks = 1;
  int threads = 1;
  std::int64_t shared_bytes = 0;
};

// What a block can ask for, less a little for its static variables.
inline int max_shared_bytes() {
  return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 256;
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Grid grid, cudaStream_t stream, Arguments... arguments) {
  if (grid.blocks == 0) return;
  if (grid.blocks > std::numeric_limits<int>::max()) throw std::invalid_argument("too many blocks");
  constexpr int granted_unasked = 47 << 10;
  if (grid.shared_bytes > granted_unasked) {
    require_shared_memory(grid.shared_bytes, max_shared_bytes());
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               max_shared_bytes()));
  }
  kernel<<<grid.blocks, grid.threads, grid.shared_bytes, stream>>>(arguments...);
  check_launch();
}

__device__ inline char* shared_memory() {
  extern __shared__ __align__(16) char dynamic_shared[];
  return dynamic_shared;
}

// Without memory it only counts, so one function can both size and lay out the scratch space.
class Arena {
 public:
  explicit Arena(void* memory = nullptr) : memory_(static_cast<char*>(memory)) {}

  template <class T>
  T* take(std::int64_t count) {
    constexpr std::int64_t alignment = 256;
    char* start = memory_ == nullptr ? nullptr : memory_ + used_;
    used_ += ceil_div(count * static_cast<std::int64_t>(sizeof(T)), alignment) * alignment;
    return reinterpret_cast<T*>(start);
  }

  std::int64_t used() const { return used_; }

 private:
  char* memory_;
  std::int64_t used_ = 0;
};

}  // namespace reprise::gpu
