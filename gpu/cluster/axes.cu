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

template <int Dimensions, bool IsClock>
__global__ void __launch_bounds__(threads)
    add_up_axes(Lattice lattice, int q, const std::int32_t* __restrict__ directions,
                const std::int32_t* __restrict__ waves, const std::uint8_t* __restrict__ all_spins,
                unsigned long long* totals, unsigned share) {
  __shared__ int2 table[cluster::max_states];
  __shared__ long long warp_sums[warps][Dimensions * axis_fields];
  if (threadIdx.x < q)
    table[threadIdx.x] = {directions[2 * threadIdx.x], directions[2 * threadIdx.x + 1]};
  __syncthreads();

  const Block block(share);
  const std::uint8_t* spins = all_spins + block.chain * lattice.sites();
  const Site first = block.index * threads * sites_per_thread;
  const Site end = min(first + threads * sites_per_thread, static_cast<Site>(lattice.sites()));

  sum_axes_in_warp<Dimensions, IsClock>(lattice, table, waves, spins, first, end, threads,
                                        warp_sums[warp_index()]);
  __syncthreads();
  if (threadIdx.x >= Dimensions * axis_fields) return;
  long long sum = 0;
#pragma unroll
  for (const auto& of_warp : warp_sums) sum += of_warp[threadIdx.x];
  atomicAdd(totals + std::int64_t{block.chain} * Dimensions * axis_fields + threadIdx.x,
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
