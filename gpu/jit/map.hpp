// A formula as one fused kernel, compiled for its types and constants.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "gpu/jit/cache.hpp"
#include "reference/jit/program.hpp"

namespace reprise::gpu {

// Of the sides, only whether they are one row and a multiple of the load's width is compiled in.
std::string map_source(const jit::Program& program, const jit::Sides& sides);

class Map {
 public:
  static constexpr int max_reducing_blocks = 4096;
  // Up to four totals of each block.
  static constexpr std::int64_t scratch_bytes = max_reducing_blocks * 4 * 8;

  Map(KernelCache& cache, const jit::Program& program, const jit::Sides& sides);

  // As reference::map, but an integer that does not fit wraps. The arrays are on the device and
  // aligned to 16 bytes, and `result` overlaps none. Only a reduction needs `scratch`.
  void operator()(const jit::Data& data, void* result, void* scratch, cudaStream_t stream) const;

 private:
  std::int64_t tiles() const { return sides_[0] * tiles_down_ * tiles_across_; }

  jit::Sides sides_;
  std::size_t arrays_;
  std::size_t scalars_;
  std::int64_t tiles_across_ = 1;
  std::int64_t tiles_down_ = 1;
  dim3 blocks_;
  dim3 threads_;
  std::shared_ptr<const Module> module_;
  Kernel map_;
  Kernel finish_;
};

}  // namespace reprise::gpu
