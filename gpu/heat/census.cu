// From walkers to the cells' temperatures. The sums are integers, so atomics keep every bit.

#include <limits>

#include "gpu/heat/attempts.cuh"

namespace reprise::gpu {
namespace {

using heat_kernels::global_thread;
using heat_kernels::threads;
using std::int64_t;
using std::uint32_t;

__global__ void take_kernel(heat::Box box, heat::Cells cells, Walkers walkers, int64_t* sums,
                            uint32_t* counts) {
  const int64_t id = global_thread();
  if (id >= walkers.count) return;
  int64_t cell = 0;
#pragma unroll
  for (int axis = 2; axis >= 0; --axis) {
    const int at = heat_kernels::wrapped(walkers.positions[id][axis], box.period(axis));
    cell = cell * cells.sides[axis] + heat_kernels::folded(at, box.sides[axis]) / cells.bin;
  }
  atomicAdd(reinterpret_cast<unsigned long long*>(sums + cell), walkers.carried[id]);
  atomicAdd(counts + cell, 1);
}

__global__ void write_kernel(int64_t cells, heat::Scale scale, const int64_t* sums,
                             const uint32_t* counts, float* temperatures, uint32_t* counts_out) {
  const int64_t cell = global_thread();
  if (cell >= cells) return;
  const double mean = static_cast<double>(sums[cell]) / counts[cell];
  temperatures[cell] = counts[cell] > 0 ? static_cast<float>(fma(scale.unit, mean, scale.origin))
                                        : std::numeric_limits<float>::quiet_NaN();
  counts_out[cell] = counts[cell];
}

__global__ void label_kernel(heat::Box box, heat::Cells cells, heat::Levels levels,
                             const int64_t* sums, const uint32_t* counts,
                             const std::uint8_t* phases, std::uint8_t* labels) {
  const int64_t voxel = global_thread();
  if (voxel >= box.voxels()) return;
  int64_t cell = 0;
#pragma unroll
  for (int axis = 2; axis >= 0; --axis)
    cell = cell * cells.sides[axis] + voxel / box.stride(axis) % box.sides[axis] / cells.bin;
  const int64_t level = counts[cell] > 0
                            ? (sums[cell] / counts[cell] - levels.lowest) / levels.width
                            : levels.count / 2;
  labels[voxel] =
      phases[voxel] * levels.count + max(int64_t{0}, min(level, int64_t{levels.count - 1}));
}

}  // namespace

HeatCensus::HeatCensus(const heat::Box& box, const heat::Cells& cells)
    : box_(box), cells_(cells), sums_(cells.count()), counts_(cells.count()) {}

void HeatCensus::take(const Walkers& walkers, cudaStream_t stream) {
  check(cudaMemsetAsync(sums_.data(), 0, sums_.size() * sizeof(int64_t), stream));
  check(cudaMemsetAsync(counts_.data(), 0, counts_.size() * sizeof(uint32_t), stream));
  launch(take_kernel, {ceil_div(walkers.count, threads), threads}, stream, box_, cells_, walkers,
         sums_.data(), counts_.data());
}

void HeatCensus::write(const heat::Scale& scale, float* temperatures, uint32_t* counts,
                       cudaStream_t stream) const {
  launch(write_kernel, {ceil_div(cells_.count(), threads), threads}, stream, cells_.count(), scale,
         sums_.data(), counts_.data(), temperatures, counts);
}

void HeatCensus::label(const heat::Levels& levels, const std::uint8_t* phases, std::uint8_t* labels,
                       cudaStream_t stream) const {
  launch(label_kernel, {ceil_div(box_.voxels(), threads), threads}, stream, box_, cells_, levels,
         sums_.data(), counts_.data(), phases, labels);
}

}  // namespace reprise::gpu
