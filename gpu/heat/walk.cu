#include "gpu/heat/attempts.cuh"
#include "gpu/heat/walk.hpp"

namespace reprise::gpu {
namespace {

using heat_kernels::Bricks;
using heat_kernels::Jump;
using std::int64_t;

std::vector<Jump> jumps_of(const heat::Rules& rules) {
  const int stride = rules.labels + 1;
  std::vector<Jump> jumps(stride * stride);
  for (int from = 0; from < rules.labels; ++from) {
    for (int to = 0; to < rules.labels; ++to)
      jumps[from * stride + to] = {rules.thresholds[from * rules.labels + to], rules.ceilings[to]};
  }
  return jumps;
}

}  // namespace

struct HeatWalk::Memory {
  HeatKernel kernel;
  heat_kernels::Leg leg;
  DeviceBuffer<Jump> jumps;
  DeviceBuffer<heat::WallRule> walls;
  DeviceBuffer<int> sources;
  DeviceBuffer<std::uint32_t> words;
};

// The last axis needs four high bits, for two halos and a tile.
bool HeatWalk::fits_tuned(const heat::Box& box) {
  return Bricks(box, 1).shifts[box.dimensions - 1] <= 28;
}

int64_t HeatWalk::device_bytes(const heat::Box& box, int labels, HeatKernel kernel) {
  return kernel == HeatKernel::naive ? 0 : 4 * Bricks(box, labels).word_count();
}

HeatWalk::HeatWalk(const heat::Rules& rules, HeatKernel kernel)
    : memory_(std::make_unique<Memory>(Memory{kernel,
                                              {.box = rules.box,
                                               .stream = rules.stream,
                                               .labels = rules.labels,
                                               .bricks = Bricks(rules.box, rules.labels)},
                                              DeviceBuffer<Jump>(jumps_of(rules)),
                                              DeviceBuffer<heat::WallRule>(rules.walls)})) {
  if (kernel == HeatKernel::tuned && !fits_tuned(rules.box))
    throw std::invalid_argument("the box's layers are too large for the tuned kernel");
  heat_kernels::Leg& leg = memory_->leg;
  leg.jumps = memory_->jumps.data();
  leg.walls = memory_->walls.data();
  if (kernel == HeatKernel::naive) return;
  memory_->sources = DeviceBuffer<int>(heat_kernels::brick_sources(rules.box, leg.bricks));
  memory_->words = DeviceBuffer<std::uint32_t>(leg.bricks.word_count());
  leg.bricks.words = memory_->words.data();
}

HeatWalk::~HeatWalk() = default;

void HeatWalk::set_labels(const std::uint8_t* labels, cudaStream_t stream) {
  heat_kernels::Leg& leg = memory_->leg;
  leg.volume = labels;
  if (memory_->kernel == HeatKernel::naive) return;
  heat_kernels::pack(leg.box, leg.bricks, memory_->sources.data(), labels, leg.labels, stream);
}

void HeatWalk::advance(const Walkers& walkers, int64_t first, int64_t count,
                       cudaStream_t stream) const {
  if (first < 0 || count < 0 || first + count > heat::max_steps ||
      walkers.count > heat::max_walkers)
    throw std::invalid_argument("too many steps or walkers");
  heat_kernels::Leg leg = memory_->leg;
  if (leg.volume == nullptr) throw std::logic_error("call set_labels first");
  leg.walkers = walkers;
  leg.first = static_cast<std::uint32_t>(first);
  leg.end = static_cast<std::uint32_t>(first + count);
  if (memory_->kernel == HeatKernel::tuned) return heat_kernels::launch_tuned(leg, stream);
  heat_kernels::launch_ladder(leg, memory_->kernel, stream);
}

}  // namespace reprise::gpu
