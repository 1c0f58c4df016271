// From Hopper on, a kernel can be set up while the one before it is still ending. That saves about
// a microsecond, which matters in a chain of short kernels.
#pragma once

#include "gpu/support/kernel.cuh"

namespace reprise::gpu {

// A kernel that is launched early must call this before it touches memory.
__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), Grid grid, cudaStream_t stream,
                  Arguments... arguments) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel));
  const bool is_small = grid.blocks > 0 && grid.blocks <= std::numeric_limits<int>::max() &&
                        grid.shared_bytes <= compiled.maxDynamicSharedSizeBytes;
  // Code for an older card does not wait, whichever card runs it. Before CUDA 12.3 no graph could
  // hold such a launch.
  if (compiled.ptxVersion < 90 || CUDART_VERSION < 12030 || !is_small)
    return launch(kernel, grid, stream, arguments...);
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{static_cast<unsigned>(grid.blocks),
                                  static_cast<unsigned>(grid.threads),
                                  static_cast<std::size_t>(grid.shared_bytes),
                                  stream,
                                  &early,
                                  1};
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

}  // namespace reprise::gpu
