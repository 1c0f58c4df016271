// A kernel that counts its own sectors, conflicts, divergences and steps as it runs.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "gpu/jit/compiler.hpp"
#include "reference/kernel_cost/program.hpp"

namespace reprise::gpu {

class CountedKernel {
 public:
  // Compiles it for the current device. It must be one that the simulator can run.
  CountedKernel(const kernel_cost::Kernel& kernel, const kernel_cost::Launch& launch);
  // The same kernel as it was written in `text`, which counts nothing.
  CountedKernel(const kernel_cost::Kernel& kernel, const kernel_cost::Launch& launch,
                const std::string& text);

  // `memory` holds the arrays, and `counts` has an element for each warp of the grid. For the
  // kernel as it was written, `counts` is empty.
  void operator()(std::span<std::byte> memory, std::span<kernel_cost::Costs> counts,
                  cudaStream_t stream) const;

 private:
  CountedKernel(const kernel_cost::Kernel& kernel, kernel_cost::Launch launch,
                const std::string& source, std::int64_t shared_bytes);

  std::vector<kernel_cost::Argument> arguments_;
  kernel_cost::Launch launch_;
  std::int64_t shared_bytes_;
  Module module_;
  Kernel run_;
};

}  // namespace reprise::gpu
