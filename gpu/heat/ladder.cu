// The steps towards the tuned kernel. Each has a thread for each walker, held in registers.
//   naive      a byte a voxel, the table in global memory, and a branch for each direction
//   memory     bricks, of which the last word stays in a register, and the table in shared memory
//   branching  arithmetic in place of the branches

#include "gpu/heat/attempts.cuh"

namespace reprise::gpu::heat_kernels {
namespace {

using heat::Edge;
using heat::Position;
using std::int64_t;
using std::uint32_t;

struct ByteVolume {
  __device__ int label(const Leg& leg, const Position& at) const {
    const heat::Box& box = leg.box;
    return leg.volume[folded(at[0], box.sides[0]) + folded(at[1], box.sides[1]) * box.stride(1) +
                      folded(at[2], box.sides[2]) * box.stride(2)];
  }
};

struct BrickVolume {
  __device__ int label(const Leg& leg, const Position& at) {
    const Bricks& bricks = leg.bricks;
    const int64_t index =
        bricks.spread<int64_t>(0, at[0] + Bricks::halo) |
        bricks.spread<int64_t>(1, at[1] + Bricks::halo) |
        bricks.spread<int64_t>(2, bricks.dimensions == 3 ? at[2] + Bricks::halo : 0);
    if (bricks.word_of(index) != held) word = __ldg(bricks.words + bricks.word_of(index));
    held = bricks.word_of(index);
    return bricks.label_in(word, static_cast<uint32_t>(index));
  }

  int64_t held = -1;
  uint32_t word = 0;
};

struct Walker {
  Position position;
  Position at;  // Wrapped.
  int label;
  int64_t carried;
};

struct WithBranches {
  template <int Direction, class Volume>
  __device__ static void go(const Leg& leg, const Jump* jumps, Volume& volume, Walker& walker,
                            uint32_t chance) {
    constexpr int axis = Direction / 2;
    constexpr int sign = Direction % 2 == 0 ? -1 : 1;
    Position next = walker.at;
    next[axis] += sign;
    if (next[axis] < 0 || next[axis] == leg.box.period(axis)) {
      if (leg.box.edges[axis] == Edge::walls)
        return touch_wall(leg, walker.label, Direction, chance, walker.carried);
      next[axis] -= sign * leg.box.period(axis);
    }
    const int label = volume.label(leg, next);
    if (chance >= jumps[walker.label * (leg.labels + 1) + label].threshold) return;
    walker.position[axis] += sign;
    walker.at = next;
    walker.label = label;
  }

  template <class... Arguments>
  __device__ static void attempt(int direction, Arguments&&... arguments) {
    switch (direction) {
      case 0: return go<0>(arguments...);
      case 1: return go<1>(arguments...);
      case 2: return go<2>(arguments...);
      case 3: return go<3>(arguments...);
      case 4: return go<4>(arguments...);
      default: return go<5>(arguments...);
    }
  }
};

// A wall is a label in the halo, so only its rare effect needs a branch.
struct WithoutBranches {
  __device__ static void attempt(int direction, const Leg& leg, const Jump* jumps,
                                 BrickVolume& volume, Walker& walker, uint32_t chance) {
    Position move;
    Position next;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      move[axis] = direction / 2 == axis ? direction % 2 * 2 - 1 : 0;
      next[axis] = walker.at[axis] + move[axis];
    }
    const int label = volume.label(leg, next);
    if (label == leg.labels) touch_wall(leg, walker.label, direction, chance, walker.carried);
    const bool moves = chance < jumps[walker.label * (leg.labels + 1) + label].threshold;
    walker.label = moves ? label : walker.label;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const int period = leg.box.period(axis);
      const int inside = next[axis] < 0 ? period - 1 : next[axis] == period ? 0 : next[axis];
      walker.position[axis] += moves ? move[axis] : 0;
      walker.at[axis] = moves ? inside : walker.at[axis];
    }
  }
};

template <class Volume, class Mover, bool SharedJumps>
__global__ void __launch_bounds__(threads) ladder_kernel(const __grid_constant__ Leg leg) {
  const Jump* jumps = jumps_of<SharedJumps>(leg);
  const int64_t id = global_thread();
  if (id >= leg.walkers.count) return;
  const bool carries = leg.box.has_walls();
  Volume volume;
  Walker walker{leg.walkers.positions[id], {}, 0, carries ? leg.walkers.carried[id] : 0};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis)
    walker.at[axis] = wrapped(walker.position[axis], leg.box.period(axis));
  walker.label = volume.label(leg, walker.at);

  for_each_attempt(leg, leg.box.dimensions, id, leg.first, leg.end,
                   [&](int direction, uint32_t chance) {
                     Mover::attempt(direction, leg, jumps, volume, walker, chance);
                   });
  leg.walkers.positions[id] = walker.position;
  if (carries) leg.walkers.carried[id] = walker.carried;
}

template <class Mover>
auto* on_bricks(const Leg& leg) {
  return leg.labels <= shared_labels ? ladder_kernel<BrickVolume, Mover, true>
                                     : ladder_kernel<BrickVolume, Mover, false>;
}

}  // namespace

void launch_ladder(const Leg& leg, HeatKernel kernel, cudaStream_t stream) {
  auto* chosen = kernel == HeatKernel::naive    ? ladder_kernel<ByteVolume, WithBranches, false>
                 : kernel == HeatKernel::memory ? on_bricks<WithBranches>(leg)
                                                : on_bricks<WithoutBranches>(leg);
  launch(chosen, {ceil_div(leg.walkers.count, threads), threads}, stream, leg);
}

}  // namespace reprise::gpu::heat_kernels
