// The lattice Monte Carlo walk on the GPU. Every kernel gives the bits of reference::walk.
// All pointers are to device memory, and every call but a constructor only queues work.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "gpu/support/resources.hpp"
#include "reference/heat/model.hpp"

namespace reprise::gpu {

// Each adds one idea to the one before it.
enum class HeatKernel { naive, memory, branching, tuned };

struct Walkers {
  heat::Position* positions = nullptr;
  std::int64_t* carried = nullptr;  // Null will do for a box without walls.
  std::int64_t count = 0;
};

class HeatWalk {
 public:
  // Whether `tuned` can address the box: its layers may have about 2^25 voxels.
  static bool fits_tuned(const heat::Box& box);
  static std::int64_t device_bytes(const heat::Box& box, int labels, HeatKernel kernel);

  HeatWalk(const heat::Rules& rules, HeatKernel kernel);
  ~HeatWalk();

  // `naive` reads the labels where they are, so they must stay there.
  void set_labels(const std::uint8_t* labels, cudaStream_t stream);
  // Attempts number `first` to `first + count - 1` of every walker.
  void advance(const Walkers& walkers, std::int64_t first, std::int64_t count,
               cudaStream_t stream) const;

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

// As reference::Census.
class HeatCensus {
 public:
  HeatCensus(const heat::Box& box, const heat::Cells& cells);

  void take(const Walkers& walkers, cudaStream_t stream);
  void write(const heat::Scale& scale, float* temperatures, std::uint32_t* counts,
             cudaStream_t stream) const;
  void label(const heat::Levels& levels, const std::uint8_t* phases, std::uint8_t* labels,
             cudaStream_t stream) const;

 private:
  heat::Box box_;
  heat::Cells cells_;
  DeviceBuffer<std::int64_t> sums_;
  DeviceBuffer<std::uint32_t> counts_;
};

}  // namespace reprise::gpu
