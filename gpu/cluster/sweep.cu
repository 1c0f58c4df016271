// A sweep: open the bonds and measure, label, and move the clusters. Random numbers are made where
// they are used and never stored, and a bond is one bit.
#include <stdexcept>

#include "gpu/cluster/axes.cuh"
#include "gpu/cluster/census.cuh"
#include "gpu/cluster/forest.cuh"
#include "gpu/cluster/resident.hpp"
#include "gpu/cluster/rules.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace cluster_kernels {
namespace {

using cluster::Ensemble;
using cluster::Kind;
using cluster::Tally;
using Count = unsigned long long;
// open_bonds adds it up, and move_clusters makes a Tally of it.
using Census = CensusIn<Count>;

constexpr int threads = 256;
constexpr int warps = threads / warp_size;
constexpr int rows_per_warp = 16;
constexpr int sites_per_thread = 8;
static_assert(threads >= cluster::max_states);

struct Scratch {
  Scratch(const Lattice& lattice, std::int64_t chains, Labelling labelling, void* memory) {
    Arena arena(memory);
    censuses = arena.take<Census>(chains);
    changed = arena.take<int>(1);
    bonds = arena.take<std::uint32_t>(chains * lattice.dimensions * lattice.words());
    labels = arena.take<Site>(chains * lattice.sites());
    references = arena.take<Site>(labelling == Labelling::hawick ? chains * lattice.sites() : 0);
    bytes = arena.used();
  }

  Census* censuses;
  int* changed;
  std::uint32_t* bonds;
  Site* labels;
  Site* references;
  std::int64_t bytes;
};

// A warp goes up a column that is one word wide.
template <class Rule, int Dimensions>
__global__ void __launch_bounds__(threads)
    open_bonds(Ensemble ensemble, const std::uint8_t* __restrict__ all_spins, unsigned sweep,
               std::uint32_t* __restrict__ all_bonds, Census* censuses, unsigned share) {
  __shared__ unsigned states[threads + 1];  // The last is for lanes past the end of a row.
  states[threadIdx.x] = 0;
  __syncthreads();

  const Lattice& lattice = ensemble.lattice;
  const Block block(share);
  const Rule rule(ensemble, sweep, block.chain);
  const std::uint8_t* spins = all_spins + block.chain * lattice.sites();
  const auto sites = static_cast<Site>(lattice.sites());
  const Site layer = lattice.lx * lattice.ly;

  const unsigned column = block.index * warps + warp_index();
  const unsigned word = column % lattice.row_words();
  const Site first_row = column / lattice.row_words() * rows_per_warp;
  const int rows = min(lattice.rows() - first_row, std::int64_t{rows_per_warp});
  const bool exists = 32 * word + lane_index() < lattice.lx;
  const Site x = exists ? 32 * word + lane_index() : 0;
  const Site step_x = x + 1 == lattice.lx ? -x : 1;

  typename Rule::Sum alignment = 0;
  std::array<std::uint32_t, Dimensions> kept{};  // Lane i keeps row i's words.
  Site site = first_row * lattice.lx + x;
  int y = first_row % lattice.ly;
#pragma unroll 4
  for (int i = 0; i < rows; ++i, site += lattice.lx) {
    y = y + 1 == lattice.ly ? 0 : y + 1;
    const std::array<Site, 3> above{site + step_x, site + lattice.lx - (y == 0 ? layer : 0),
                                    site + layer - (site + layer >= sites ? sites : 0)};
    const int spin = spins[site];
    const Draw draw = ensemble.site_draw(site, sweep, block.chain);
    atomicAdd(states + (exists ? spin : threads), 1);
#pragma unroll
    for (int axis = 0; axis < Dimensions; ++axis) {
      const int other = spins[above[axis]];
      alignment += rule.alignment(spin, other);
      const std::uint32_t open =
          __ballot_sync(all_lanes, exists && rule.opens(spin, other, draw[axis]));
      if (lane_index() == i) kept[axis] = open;
    }
  }
  if (lane_index() < rows) {
    std::uint32_t* bonds = all_bonds + block.chain * Dimensions * lattice.words() +
                           (first_row + lane_index()) * lattice.row_words() + word;
#pragma unroll
    for (int axis = 0; axis < Dimensions; ++axis) bonds[axis * lattice.words()] = kept[axis];
  }

  alignment = block_sum(exists ? alignment : 0);
  Census& census = censuses[block.chain];
  if (threadIdx.x == 0) atomicAdd(&census.alignment, static_cast<Count>(alignment));
  if (states[threadIdx.x] != 0) atomicAdd(&census.states[threadIdx.x], Count{states[threadIdx.x]});
}

// Every site redraws its root's random word, so none reads a spin that another is changing.
template <class Rule>
__global__ void __launch_bounds__(threads)
    move_clusters(Ensemble ensemble, std::uint8_t* __restrict__ all_spins, unsigned sweep,
                  const Site* __restrict__ all_labels, Census* censuses, Tally* tallies,
                  unsigned share) {
  const Block block(share);
  if (block.index == 0 && warp_index() == 0)
    take_tally(ensemble, censuses[block.chain], tallies[block.chain]);
  const Rule rule(ensemble, sweep, block.chain);
  const auto sites = static_cast<Site>(ensemble.lattice.sites());
  std::uint8_t* spins = all_spins + std::int64_t{block.chain} * sites;
  const Site* labels = all_labels + std::int64_t{block.chain} * sites;
  const Site first = block.index * threads * sites_per_thread + threadIdx.x;

  // All of a thread's sites climb together, so that their loads overlap.
  std::array<Site, sites_per_thread> roots{};
#pragma unroll
  for (int i = 0; i < sites_per_thread; ++i) roots[i] = labels[min(first + i * threads, sites - 1)];
  for (Site climbed = 1; climbed != 0;) {
    climbed = 0;
#pragma unroll
    for (Site& root : roots) {
      const Site parent = labels[root];
      climbed |= parent ^ root;
      root = parent;
    }
  }
#pragma unroll
  for (int i = 0; i < sites_per_thread; ++i) {
    const Site site = first + i * threads;
    if (site < sites)
      spins[site] = rule.moved(spins + site, ensemble.site_draw(roots[i], sweep, block.chain)[3]);
  }
}

void grow(const Forest& forest, Labelling labelling, const Scratch& scratch, cudaStream_t stream) {
  switch (labelling) {
    case Labelling::tuned:
    case Labelling::tiles: return grow_by_tiles(forest, stream);
    case Labelling::komura: return grow_by_komura(forest, stream);
    case Labelling::kalentev: return grow_by_kalentev(forest, scratch.changed, stream);
    case Labelling::hawick:
      return grow_by_hawick(forest, scratch.references, scratch.changed, stream);
  }
}

template <class Rule>
void sweep_once(const Ensemble& ensemble, std::uint8_t* spins, unsigned sweep, Tally* tallies,
                Labelling labelling, const Scratch& scratch, cudaStream_t stream) {
  const Lattice& lattice = ensemble.lattice;
  const auto bond_blocks = static_cast<unsigned>(
      ceil_div(lattice.row_words() * ceil_div(lattice.rows(), rows_per_warp), warps));
  launch(lattice.dimensions == 2 ? open_bonds<Rule, 2> : open_bonds<Rule, 3>,
         {ensemble.chains() * bond_blocks, threads}, stream, ensemble, spins, sweep, scratch.bonds,
         scratch.censuses, bond_blocks);
  grow({lattice, ensemble.chains(), scratch.bonds, scratch.labels}, labelling, scratch, stream);
  const auto move_blocks =
      static_cast<unsigned>(ceil_div(lattice.sites(), threads * sites_per_thread));
  launch(move_clusters<Rule>, {ensemble.chains() * move_blocks, threads}, stream, ensemble, spins,
         sweep, scratch.labels, scratch.censuses, tallies, move_blocks);
}

}  // namespace
}  // namespace cluster_kernels

std::int64_t cluster_scratch_bytes(const lattice::Lattice& lattice, std::int64_t chains,
                                   Labelling labelling) {
  if (lattice.sites() > cluster::max_sites)
    throw std::invalid_argument("over 2^31 sites in a lattice");
  return cluster_kernels::Scratch(lattice, chains, labelling, nullptr).bytes;
}

void label_clusters(const lattice::Lattice& lattice, std::int64_t chains,
                    const std::uint32_t* bonds, std::uint32_t* labels, Labelling labelling,
                    void* scratch, cudaStream_t stream) {
  const cluster_kernels::Forest forest{lattice, chains, bonds, labels};
  cluster_kernels::grow(forest, labelling, {lattice, chains, labelling, scratch}, stream);
  if (labelling == Labelling::tiles || labelling == Labelling::tuned)
    cluster_kernels::flatten(forest, stream);
}

void swendsen_wang(const cluster::Sweeps& sweeps, const cluster::Ensemble& ensemble,
                   Labelling labelling, void* scratch, cudaStream_t stream) {
  const std::int64_t count = sweeps.count_for(ensemble);
  using namespace cluster_kernels;
  if (labelling == Labelling::tuned && resident_is_faster(ensemble))
    return sweep_resident(sweeps, ensemble, stream);
  const Scratch parts(ensemble.lattice, ensemble.chains(), labelling, scratch);
  check(cudaMemsetAsync(parts.censuses, 0, ensemble.chains() * sizeof(Census), stream));
  if (sweeps.waves != nullptr) {
    check(cudaMemsetAsync(sweeps.axis_tallies.data(), 0, sweeps.axis_tallies.flat().size_bytes(),
                          stream));
  }
  const auto once =
      ensemble.model.kind == Kind::clock ? sweep_once<MirroredSpins> : sweep_once<EqualSpins>;
  for (std::int64_t i = 0; i < count; ++i) {
    if (sweeps.waves != nullptr) tally_axes(sweeps, i, ensemble, stream);
    once(ensemble, sweeps.spins.data(), sweeps.first + i, sweeps.tallies[i].data(), labelling,
         parts, stream);
  }
}

}  // namespace reprise::gpu
