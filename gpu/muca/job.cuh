// One walk, as either kernel sees it. A thread is a walker, and a block lies within one group.
#pragma once

#include <cstdint>

#include "gpu/support/kernel.cuh"
#include "reference/muca/walkers.hpp"

namespace reprise::gpu::muca_kernels {

using muca::Stream;
using Count = unsigned long long;

struct Job {
  lattice::Lattice lattice;
  std::int64_t walkers = 0;
  int groups = 1;
  int blocks_per_group = 1;
  Stream stream;
  std::int64_t thermalising = 0;
  std::int64_t measured = 0;
  const std::uint32_t* thresholds = nullptr;
  std::uint32_t* spins = nullptr;
  Count* histograms = nullptr;

  __device__ std::uint64_t first_measured_draw() const { return 1 + ceil_div(thermalising, 4); }
};

struct Walker {
  __device__ explicit Walker(const Job& job) {
    const int group = blockIdx.x / job.blocks_per_group;
    const std::int64_t index = muca::first_of_group(group, job.groups, job.walkers) +
                               std::int64_t{blockIdx.x % job.blocks_per_group} * blockDim.x +
                               threadIdx.x;
    exists = index < muca::first_of_group(group + 1, job.groups, job.walkers);
    id = index;
    packed = job.spins + index * job.lattice.words();
    histogram = job.histograms + group * job.lattice.levels();
  }

  bool exists;
  std::uint32_t id;
  std::uint32_t* packed;
  Count* histogram;
};

}  // namespace reprise::gpu::muca_kernels
