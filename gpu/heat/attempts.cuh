// What the walk's kernels share: their arguments, their random numbers and the walls.
#pragma once

#include "gpu/heat/bricks.cuh"
#include "gpu/heat/walk.hpp"
#include "gpu/support/kernel.cuh"

namespace reprise::gpu::heat_kernels {

inline constexpr int threads = 256;
// With more labels, the jumps' table stays in global memory.
inline constexpr int shared_labels = 16;

struct alignas(8) Jump {
  std::uint32_t threshold;
  std::uint32_t ceiling;  // Of the label that it leads to.
};

struct Leg {
  heat::Box box;
  lattice::Stream stream;
  int labels;         // This is also the label of the outside.
  const Jump* jumps;  // [labels + 1][labels + 1]. None leads outside.
  const heat::WallRule* walls;
  const std::uint8_t* volume;
  Bricks bricks;
  Walkers walkers;
  std::uint32_t first;
  std::uint32_t end;
};

void launch_ladder(const Leg& leg, HeatKernel kernel, cudaStream_t stream);
void launch_tuned(const Leg& leg, cudaStream_t stream);

__device__ inline std::int64_t global_thread() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline int wrapped(int coordinate, int period) {
  const int rest = coordinate % period;
  return rest < 0 ? rest + period : rest;
}

__host__ __device__ inline int folded(int wrapped_coordinate, int side) {
  return wrapped_coordinate < side ? wrapped_coordinate : 2 * side - 1 - wrapped_coordinate;
}

// The whole block must call this.
template <bool Shared>
__device__ const Jump* jumps_of(const Leg& leg) {
  if constexpr (Shared) {
    __shared__ Jump copy[(shared_labels + 1) * (shared_labels + 1)];
    for (int i = threadIdx.x; i < (leg.labels + 1) * (leg.labels + 1); i += threads)
      copy[i] = leg.jumps[i];
    __syncthreads();
    return copy;
  } else {
    return leg.jumps;
  }
}

// Calls attempt(direction, chance) for the steps from `first` to `end`.
template <class Attempt>
__device__ void for_each_attempt(const Leg& leg, int dimensions, std::uint32_t walker,
                                 std::uint32_t first, std::uint32_t end, const Attempt& attempt) {
  const std::uint32_t directions = 2 * dimensions;
  const auto split = [&](std::uint32_t word) {
    const std::uint64_t product = std::uint64_t{word} * directions;
    attempt(static_cast<int>(product >> 32), static_cast<std::uint32_t>(product));
  };
  const auto singly = [&](std::uint32_t from, std::uint32_t to) {
#pragma unroll 1
    for (std::uint32_t step = from; step < to; ++step) {
      const auto [a, b, c, d] = leg.stream.draw(walker, step / 4, 0, 0);
      split(step % 4 == 0 ? a : step % 4 == 1 ? b : step % 4 == 2 ? c : d);
    }
  };
  const std::uint32_t aligned = min(end, (first + 3) / 4 * 4);
  singly(first, aligned);
#pragma unroll 2
  for (std::uint32_t time = aligned / 4; time < end / 4; ++time) {
    const Draw draw = leg.stream.draw(walker, time, 0, 0);
#pragma unroll
    for (const std::uint32_t word : draw) split(word);
  }
  singly(max(aligned, end / 4 * 4), end);
}

__device__ inline void touch_wall(const Leg& leg, int label, int direction, std::uint32_t chance,
                                  std::int64_t& carried) {
  const heat::WallRule& wall = leg.walls[label * 6 + direction];
  if (chance >= wall.threshold) return;
  carried = wall.adds ? carried + wall.value : wall.value;
}

}  // namespace reprise::gpu::heat_kernels
