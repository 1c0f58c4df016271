// A walker is one 32-bit index into the bricks, and moves without its coordinates. It cannot cross
// the halo in a burst of that many steps, so only the end of a burst has to know of the box.

#include "gpu/heat/attempts.cuh"

namespace reprise::gpu::heat_kernels {
namespace {

using std::int64_t;
using std::uint32_t;

constexpr uint32_t burst = Bricks::halo;

// Adding `step` to the axis's bits of an index changes its coordinate by one. Going up, the step
// fills the gaps between those bits, so the carry crosses them; a borrow crosses zeros anyway.
struct alignas(8) Move {
  uint32_t mask;
  uint32_t step;
};

__device__ uint32_t moved(uint32_t index, uint32_t mask, uint32_t step) {
  return (((index & mask) + step) & mask) | (index & ~mask);
}

__device__ int start_of_tile(int coordinate) {
  return coordinate & -Bricks::tile;
}

using Masks = std::array<uint32_t, 3>;

template <int Dimensions, bool HasWalls, bool SharedJumps>
__global__ void __launch_bounds__(threads)
    tuned_kernel(const __grid_constant__ Leg leg, const __grid_constant__ Masks masks) {
  __shared__ Move moves[6];
  if (threadIdx.x < 6) {
    const uint32_t mask = masks[threadIdx.x / 2];
    // Down is -1. Up is -mask: the axis's lowest bit, and all the gaps above it.
    moves[threadIdx.x] = {mask, threadIdx.x % 2 == 0 ? ~0U : 0U - mask};
  }
  const Jump* jumps = jumps_of<SharedJumps>(leg);
  __syncthreads();
  const int64_t id = global_thread();
  if (id >= leg.walkers.count) return;

  constexpr int last = Dimensions - 1;
  Bricks bricks = leg.bricks;
  bricks.dimensions = Dimensions;
  heat::Position position = leg.walkers.positions[id];
  int64_t carried = HasWalls ? leg.walkers.carried[id] : 0;
  int at[Dimensions];
#pragma unroll
  for (int axis = 0; axis < Dimensions; ++axis)
    at[axis] = wrapped(position[axis], leg.box.period(axis));

  for (uint32_t first = leg.first, end; first < leg.end; first = end) {
    end = min(leg.end, (first / burst + 1) * burst);
    // The last axis counts from an anchor near the walker, so that 32 bits are enough.
    const int anchor = start_of_tile(at[last]);
    const uint32_t* words = bricks.words + bricks.word_of(bricks.spread<int64_t>(last, anchor));
    asm("" : "+l"(words));  // Else the compiler adds the anchor again at every load.
    uint32_t index = 0;
#pragma unroll
    for (int axis = 0; axis < Dimensions; ++axis)
      index |= bricks.spread<uint32_t>(axis, at[axis] + Bricks::halo - (axis == last ? anchor : 0));

    uint32_t held = bricks.word_of(index);
    uint32_t word = __ldg(words + held);
    int from = bricks.label_in(word, index);
    uint32_t ceiling = jumps[from].ceiling;
    for_each_attempt(leg, Dimensions, id, first, end, [&](int direction, uint32_t chance) {
      const auto [mask, step] = moves[direction];
      const uint32_t next = moved(index, mask, step);
      // From the ceiling up every label refuses, so one from a stale word will do.
      const uint32_t wanted = chance < ceiling ? bricks.word_of(next) : held;
      if (wanted != held) word = __ldg(words + wanted);
      held = wanted;
      const int to = bricks.label_in(word, next);
      if (HasWalls && to == leg.labels) touch_wall(leg, from, direction, chance, carried);
      const Jump jump = jumps[from * (leg.labels + 1) + to];
      if (chance >= jump.threshold) return;
      index = next;
      from = to;
      ceiling = jump.ceiling;
    });

#pragma unroll
    for (int axis = 0; axis < Dimensions; ++axis) {
      const int period = leg.box.period(axis);
      const int reached =
          bricks.gather(axis, index & masks[axis]) - Bricks::halo + (axis == last ? anchor : 0);
      position[axis] += reached - at[axis];
      at[axis] = reached;
      if (reached < 0 || reached >= period) at[axis] = wrapped(reached, period);
    }
  }
  leg.walkers.positions[id] = position;
  if (HasWalls) leg.walkers.carried[id] = carried;
}

template <int Dimensions, bool HasWalls>
auto* kernel_for_labels(const Leg& leg) {
  return leg.labels <= shared_labels ? tuned_kernel<Dimensions, HasWalls, true>
                                     : tuned_kernel<Dimensions, HasWalls, false>;
}

template <int Dimensions>
auto* kernel_for(const Leg& leg) {
  return leg.box.has_walls() ? kernel_for_labels<Dimensions, true>(leg)
                             : kernel_for_labels<Dimensions, false>(leg);
}

}  // namespace

void launch_tuned(const Leg& leg, cudaStream_t stream) {
  const Bricks& bricks = leg.bricks;
  Masks masks{};
  for (int axis = 0; axis < bricks.dimensions; ++axis) {
    const uint32_t higher = axis + 1 < bricks.dimensions ? ~0U << bricks.shifts[axis + 1] : 0;
    masks[axis] = bricks.spread<uint32_t>(axis, -1) & ~higher;
  }
  launch(bricks.dimensions == 2 ? kernel_for<2>(leg) : kernel_for<3>(leg),
         {ceil_div(leg.walkers.count, threads), threads}, stream, leg, masks);
}

}  // namespace reprise::gpu::heat_kernels
