// The sums along each axis.
#pragma once

#include "gpu/cluster/forest.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::cluster_kernels {

// An AxisTally, as an array.
inline constexpr int mode_fields = 4;
inline constexpr int axis_fields = mode_fields + 2;
static_assert(sizeof(cluster::AxisTally) == axis_fields * sizeof(long long));

// A block shares the sites from `first` to before `end`, and each warp writes its part of every
// axis's AxisTally. `table` has the states' directions.
template <int Dimensions, bool IsClock>
__device__ void sum_axes_in_warp(const Lattice& lattice, const int2* table,
                                 const std::int32_t* waves, const std::uint8_t* spins, Site first,
                                 Site end, int block_threads, long long* warp_sums) {
  const Site lx = lattice.lx;
  const Site ly = lattice.ly;
  const std::array<Site, 3> sides{lx, ly, static_cast<Site>(lattice.lz)};
  const std::array<Site, 3> strides{1, lx, lx * ly};
  const std::array<Site, 3> first_waves{0, lx, lx + ly};

  std::array<std::array<long long, axis_fields>, Dimensions> sums{};
#pragma unroll 4
  for (Site site = first + threadIdx.x; site < end; site += block_threads) {
    const Site row = site / lx;
    const std::array<Site, 3> at{site % lx, Dimensions == 2 ? row : row % ly, row / ly};
    const int spin = spins[site];
    const long long cosine = table[spin].x >> cluster::mode_shift;
    const long long sine = table[spin].y >> cluster::mode_shift;
#pragma unroll
    for (int axis = 0; axis < Dimensions; ++axis) {
      const std::int32_t* wave = waves + 2 * (first_waves[axis] + at[axis]);
      sums[axis][0] += cosine * wave[0];
      sums[axis][1] += cosine * wave[1];
      sums[axis][2] += sine * wave[0];
      sums[axis][3] += sine * wave[1];
      if (!IsClock) continue;
      const bool wraps = at[axis] + 1 == sides[axis];
      const int turn = spins[wraps ? site - at[axis] * strides[axis] : site + strides[axis]] - spin;
      const int2 direction = table[abs(turn)];
      sums[axis][mode_fields] += direction.x;
      sums[axis][mode_fields + 1] += turn < 0 ? -direction.y : direction.y;
    }
  }

#pragma unroll
  for (int i = 0; i < Dimensions * axis_fields; ++i) {
    const bool is_used = IsClock || i % axis_fields < mode_fields;
    const long long sum = is_used ? warp_sum(sums[i / axis_fields][i % axis_fields]) : 0;
    if (lane_index() == 0) warp_sums[i] = sum;
  }
}

// Adds the sums of the spins as they are to the axis_tallies of sweep `index`, in one launch.
void tally_axes(const cluster::Sweeps& sweeps, std::int64_t index,
                const cluster::Ensemble& ensemble, cudaStream_t stream);

}  // namespace reprise::gpu::cluster_kernels
