// The sums along each axis, in a pass that reads a byte for each site. A sweep that needs none
// pays nothing for them.
#include "gpu/cluster/axes.cuh"
#include "gpu/cluster/forest.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::cluster_kernels {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;
constexpr int sites_per_thread = 16;
static_assert(threads >= cluster::max_states);

// An AxisTally, as an array.
constexpr int mode_fields = 4;
constexpr int fields = mode_fields + 2;
static_assert(sizeof(cluster::AxisTally) == fields * sizeof(long long));

template <int Dimensions, bool IsClock>
__global__ void __launch_bounds__(threads)
    add_up_axes(Lattice lattice, int q, const std::int32_t* __restrict__ directions,
                const std::int32_t* __restrict__ waves, const std::uint8_t* __restrict__ all_spins,
                unsigned long long* totals, unsigned share) {
  __shared__ int2 table[cluster::max_states];
  __shared__ long long warp_sums[warps][Dimensions * fields];
  if (threadIdx.x < q)
    table[threadIdx.x] = {directions[2 * threadIdx.x], directions[2 * threadIdx.x + 1]};
  __syncthreads();

  const Block block(share);
  const std::uint8_t* spins = all_spins + block.chain * lattice.sites();
  const Site lx = lattice.lx;
  const Site ly = lattice.ly;
  const std::array<Site, 3> sides{lx, ly, static_cast<Site>(lattice.lz)};
  const std::array<Site, 3> strides{1, lx, lx * ly};
  const std::array<Site, 3> first_waves{0, lx, lx + ly};
  const Site first = block.index * threads * sites_per_thread;
  const Site end = min(first + threads * sites_per_thread, static_cast<Site>(lattice.sites()));

  std::array<std::array<long long, fields>, Dimensions> sums{};
#pragma unroll 4
  for (Site site = first + threadIdx.x; site < end; site += threads) {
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
  for (int i = 0; i < Dimensions * fields; ++i) {
    const bool is_used = IsClock || i % fields < mode_fields;
    const long long sum = is_used ? warp_sum(sums[i / fields][i % fields]) : 0;
    if (lane_index() == 0) warp_sums[warp_index()][i] = sum;
  }
  __syncthreads();
  if (threadIdx.x >= Dimensions * fields) return;
  long long sum = 0;
#pragma unroll
  for (const auto& of_warp : warp_sums) sum += of_warp[threadIdx.x];
  atomicAdd(totals + std::int64_t{block.chain} * Dimensions * fields + threadIdx.x,
            static_cast<unsigned long long>(sum));
}

template <int Dimensions>
auto kernel_for(const cluster::Model& model) {
  return model.kind == cluster::Kind::clock ? add_up_axes<Dimensions, true>
                                            : add_up_axes<Dimensions, false>;
}

}  // namespace

void tally_axes(const cluster::Sweeps& sweeps, std::int64_t index,
                const cluster::Ensemble& ensemble, cudaStream_t stream) {
  const Lattice& lattice = ensemble.lattice;
  const auto share = static_cast<unsigned>(ceil_div(lattice.sites(), threads * sites_per_thread));
  launch(lattice.dimensions == 2 ? kernel_for<2>(ensemble.model) : kernel_for<3>(ensemble.model),
         {ensemble.chains() * share, threads}, stream, lattice, ensemble.model.q,
         ensemble.directions, sweeps.waves, sweeps.spins.data(),
         reinterpret_cast<unsigned long long*>(sweeps.axis_tallies[index].data()), share);
}

}  // namespace reprise::gpu::cluster_kernels
