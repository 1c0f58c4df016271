// The solver of reference/heat/solver.hpp on the GPU. Arrays are on the device.
#pragma once

#include "gpu/support/resources.hpp"
#include "reference/heat/solver.hpp"

namespace reprise::gpu {

// It keeps its memory from one solve to the next.
class HeatSolver {
 public:
  explicit HeatSolver(heat::Medium medium);

  // Takes each voxel's phase, and throws std::invalid_argument. It waits for the stream once an
  // iteration, and at the end. The same input gives the same bits. Look at `has_converged`.
  heat::Solution solve(std::span<const std::uint8_t> phases, const heat::Fields& fields,
                       cudaStream_t stream = nullptr,
                       const std::function<void(double)>& progress = {});

 private:
  heat::Medium medium_;
  // The coarse levels' sizes follow the phases, so a solve may add to these.
  std::vector<DeviceBuffer<char>> slabs_;
};

// If the fields are not wanted.
heat::Solution solve_conductivity(std::span<const std::uint8_t> phases, const heat::Medium& medium,
                                  cudaStream_t stream = nullptr);

}  // namespace reprise::gpu
