// A block keeps one chain in shared memory for many sweeps, so a sweep takes three barriers and no
// launch. Words of 32 sites run on across the ends of rows, so that short rows leave no lane idle.
// Between two barriers, what one thread reads another changes only by atomic minima.
#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "gpu/cluster/axes.cuh"
#include "gpu/cluster/census.cuh"
#include "gpu/cluster/resident.hpp"
#include "gpu/cluster/rules.cuh"
#include "gpu/cluster/runs.cuh"

namespace reprise::gpu::cluster_kernels {
namespace {

using cluster::Ensemble;

constexpr int max_threads = 1024;
// A thread takes one site in each turn, and keeps a bit for each turn in a word.
constexpr int max_turns = 32;
// Shorter pieces keep more threads busy, and longer ones even out the work of a warp's lanes.
constexpr Site piece_sites = 16;

// The start of shared memory. A Chain's arrays follow it.
struct Sums {
  int2 directions[cluster::max_states];
  long long axes[max_threads / warp_size][3 * axis_fields];
  CensusIn<unsigned> census;
};

// For one axis's bonds. The last word is spare, so that two can always be read together.
constexpr Site plane_words(Site sites) {
  return (sites + 31) / 32 + 1;
}

std::int64_t shared_bytes(const Lattice& lattice) {
  return sizeof(Sums) + lattice.sites() * (sizeof(Site) + 1) +
         sizeof(std::uint32_t) * lattice.dimensions * plane_words(lattice.sites());
}

// One thread's view of its block's chain.
template <int Dimensions>
class Chain {
 public:
  __device__ Chain(const Lattice& lattice, void* memory)
      : lx_(lattice.lx),
        layer_(lattice.lx * lattice.ly),
        sites_(lattice.sites()),
        parents_(static_cast<Site*>(memory)),
        bonds_(parents_ + sites_),
        spins_(reinterpret_cast<std::uint8_t*>(plane(Dimensions))) {
    std::uint32_t turn = 1;
    for (Site site = threadIdx.x; site < sites_; site += blockDim.x, turn *= 2) {
#pragma unroll
      for (int axis = 0; axis < Dimensions; ++axis) wraps_[axis] |= wraps(site, axis) ? turn : 0;
    }
  }

  __device__ std::uint8_t* spins() const { return spins_; }

  // It also counts the states, and points each site at the start of its run in its word. Returns
  // the thread's part of the alignment.
  template <class Rule, class Draws>
  __device__ auto open_bonds(const Rule& rule, Draws draw_of, unsigned* states) const {
    typename Rule::Sum alignment = 0;
    std::uint32_t turn = 1;
    for (Site site = threadIdx.x; site - lane_index() < sites_; site += blockDim.x, turn *= 2) {
      std::array<bool, Dimensions> is_open{};
      if (site < sites_) {
        const int spin = spins_[site];
        const Draw draw = draw_of(site);
        atomicAdd(states + spin, 1);
#pragma unroll
        for (int axis = 0; axis < Dimensions; ++axis) {
          const int other = spins_[above(site, axis, (wraps_[axis] & turn) != 0)];
          alignment += rule.alignment(spin, other);
          is_open[axis] = rule.opens(spin, other, draw[axis]);
        }
      }
#pragma unroll
      for (int axis = 0; axis < Dimensions; ++axis) {
        const std::uint32_t open = __ballot_sync(all_lanes, is_open[axis]);
        if (lane_index() == 0) plane(axis)[site / 32] = open;
      }
      const std::uint32_t along = __ballot_sync(all_lanes, is_open[0] && (wraps_[0] & turn) == 0);
      if (site < sites_) parents_[site] = site - lane_index() + run_start(along, lane_index());
    }
    return alignment;
  }

  // A thread takes one axis's bonds from a piece of a row. The last threads go first, as the first
  // warp is busy with the tallies.
  __device__ void join_runs() const {
    const Site row_pieces = (lx_ + piece_sites - 1) / piece_sites;
    const Site pieces = sites_ / lx_ * row_pieces;
    const Site tasks = Dimensions * pieces;
    for (Site task = blockDim.x - 1 - threadIdx.x; task / 32 * 32 < tasks; task += blockDim.x) {
      const int axis = task / pieces;
      const Site x = task % row_pieces * piece_sites;
      const Site first = task % pieces / row_pieces * lx_ + x;
      const Site row_end = lx_ - 1 - x;  // Like the bits, it counts from `first`.
      const Site beyond = above(first, axis, axis != 0 && wraps(first, axis));
      std::uint32_t left = 0;
      if (task < tasks)
        left = bonds_from(first, axis) & ((2U << min(row_end, piece_sites - 1)) - 1);
      if (axis == 0) {
        // Only those that leave a word or a row are not in a run.
        left &= 1U << (31 - first % 32) | (row_end < piece_sites ? 1U << row_end : 0);
      } else if (left != 0) {
        left = without_spares(left, bonds_from(first, 0), bonds_from(beyond, 0));
      }
      unite_each(parents_, left, [&](unsigned bit, Site& a, Site& b) {
        a = parents_[first + bit];
        b = parents_[beyond + bit - (axis == 0 && bit == row_end ? lx_ : 0)];
      });
    }
  }

  // A site publishes each step of its climb, so that those below it take ever longer ones.
  template <class Rule, class Draws>
  __device__ void move_clusters(const Rule& rule, Draws draw_of) const {
    for (Site site = threadIdx.x; site < sites_; site += blockDim.x) {
      Site root = parents_[site];
      for (Site parent = parents_[root]; parent != root; parent = parents_[root]) {
        root = parent;
        atomicMin(parents_ + site, root);
      }
      spins_[site] = rule.moved(spins_ + site, draw_of(root)[3]);
    }
  }

 private:
  // Past the last axis, it is the whole lattice.
  __device__ Site stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? lx_ : axis == 2 ? layer_ : sites_;
  }
  __device__ bool wraps(Site site, int axis) const {
    return site % stride(axis + 1) + stride(axis) >= stride(axis + 1);
  }
  __device__ Site above(Site site, int axis, bool is_wrapped) const {
    return site + stride(axis) - (is_wrapped ? stride(axis + 1) : 0);
  }
  __device__ std::uint32_t* plane(int axis) const { return bonds_ + axis * plane_words(sites_); }
  __device__ std::uint32_t bonds_from(Site site, int axis) const {
    const std::uint32_t* words = plane(axis) + site / 32;
    return __funnelshift_r(words[0], words[1], site % 32);
  }

  Site lx_;
  Site layer_;
  Site sites_;
  std::array<std::uint32_t, Dimensions> wraps_{};  // A bit for each of the thread's turns.
  Site* parents_;
  std::uint32_t* bonds_;
  std::uint8_t* spins_;
};

// A cluster::Sweeps for a kernel.
struct Job {
  std::uint8_t* spins;
  cluster::Tally* tallies;
  const std::int32_t* waves;
  long long* axis_tallies;
  unsigned first;
  unsigned count;
};

template <class Rule, int Dimensions>
__global__ void __launch_bounds__(max_threads, 1) sweep_in_block(Ensemble ensemble, Job job) {
  Sums& sums = *reinterpret_cast<Sums*>(shared_memory());
  const Chain<Dimensions> chain(ensemble.lattice, &sums + 1);
  const auto sites = static_cast<Site>(ensemble.lattice.sites());
  std::uint8_t* stored = job.spins + std::int64_t{blockIdx.x} * sites;
  for (Site site = threadIdx.x; site < sites; site += blockDim.x)
    chain.spins()[site] = stored[site];
  for (int s = threadIdx.x; s < ensemble.model.q; s += blockDim.x) {
    sums.census.states[s] = 0;
    if (job.waves != nullptr)
      sums.directions[s] = {ensemble.directions[2 * s], ensemble.directions[2 * s + 1]};
  }
  __syncthreads();

  for (unsigned i = 0; i < job.count; ++i) {
    if (job.waves != nullptr) {
      sum_axes_in_warp<Dimensions, std::is_same_v<Rule, MirroredSpins>>(
          ensemble.lattice, sums.directions, job.waves, chain.spins(), 0, sites, blockDim.x,
          sums.axes[warp_index()]);
    }
    const unsigned sweep = job.first + i;
    const Rule rule(ensemble, sweep, blockIdx.x);
    const auto draw_of = [&](Site site) { return ensemble.site_draw(site, sweep, blockIdx.x); };
    // The barrier in this sum also ends the opening of bonds.
    const auto alignment = block_sum(chain.open_bonds(rule, draw_of, sums.census.states.data()));

    const std::int64_t row = std::int64_t{i} * gridDim.x + blockIdx.x;
    if (threadIdx.x == 0) sums.census.alignment = alignment;
    if (warp_index() == 0) take_tally(ensemble, sums.census, job.tallies[row]);
    if (job.waves != nullptr && threadIdx.x < Dimensions * axis_fields) {
      long long sum = 0;
      for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp)
        sum += sums.axes[warp][threadIdx.x];
      job.axis_tallies[row * Dimensions * axis_fields + threadIdx.x] = sum;
    }
    chain.join_runs();
    __syncthreads();

    chain.move_clusters(rule, draw_of);
    __syncthreads();
  }
  for (Site site = threadIdx.x; site < sites; site += blockDim.x)
    stored[site] = chain.spins()[site];
}

template <class Rule>
auto kernel_for(const Lattice& lattice) {
  return lattice.dimensions == 2 ? sweep_in_block<Rule, 2> : sweep_in_block<Rule, 3>;
}

// Estimates in a multiprocessor's cycles. The first is the 31 us that the launches of the tiles'
// sweep take on an H100, however small the lattice. The next two are counted from instructions.
constexpr std::int64_t cycles_of_launches = 50'000;
constexpr std::int64_t cycles_per_bond = 3;
constexpr std::int64_t cycles_per_link = 200;
// Some 20 ms, far below the time for which a display's driver lets a kernel run.
constexpr std::int64_t max_cycles_per_launch = std::int64_t{1} << 25;

int multiprocessors() {
  return device_attribute(cudaDevAttrMultiProcessorCount);
}

std::int64_t cycles_per_chain(const Lattice& lattice) {
  return cycles_per_bond * lattice.dimensions * lattice.sites();
}

// For the busiest multiprocessor. One thread may have to follow links across the whole lattice.
std::int64_t cycles_per_sweep(const Ensemble& ensemble) {
  const Lattice& lattice = ensemble.lattice;
  return ceil_div(ensemble.chains(), multiprocessors()) * cycles_per_chain(lattice) +
         cycles_per_link * (lattice.row_words() + lattice.ly + lattice.lz);
}

// A multiprocessor has registers for max_threads, which up to four chains share. Smaller blocks
// spend less on their sums, and fill each other's waits at barriers.
int threads_for(const Ensemble& ensemble) {
  const std::int64_t together =
      std::min({ceil_div(ensemble.chains(), multiprocessors()),
                max_shared_bytes() / shared_bytes(ensemble.lattice), std::int64_t{4}});
  const std::int64_t words = ceil_div(ensemble.lattice.sites(), warp_size);
  return warp_size * static_cast<int>(std::clamp(max_threads / warp_size / together,
                                                 ceil_div(words, max_turns), ceil_div(words, 2)));
}

}  // namespace

bool fits_one_block(const Lattice& lattice) {
  return lattice.sites() <= std::int64_t{max_threads} * max_turns &&
         shared_bytes(lattice) <= max_shared_bytes();
}

// The tiles do the same arithmetic, and spread it evenly over the card, but pay for launches.
bool resident_is_faster(const Ensemble& ensemble) {
  return fits_one_block(ensemble.lattice) &&
         cycles_per_sweep(ensemble) <= cycles_of_launches + ensemble.chains() *
                                                                cycles_per_chain(ensemble.lattice) /
                                                                multiprocessors();
}

void sweep_resident(const cluster::Sweeps& sweeps, const Ensemble& ensemble, cudaStream_t stream) {
  const std::int64_t count = sweeps.count_for(ensemble);
  const Lattice& lattice = ensemble.lattice;
  if (!fits_one_block(lattice)) throw std::invalid_argument("the lattice does not fit one block");
  if (ensemble.chains() == 0) return;
  const auto kernel = ensemble.model.kind == cluster::Kind::clock
                          ? kernel_for<MirroredSpins>(lattice)
                          : kernel_for<EqualSpins>(lattice);
  const Grid grid{ensemble.chains(), threads_for(ensemble), shared_bytes(lattice)};
  const std::int64_t per_launch = ceil_div(max_cycles_per_launch, cycles_per_sweep(ensemble));
  for (std::int64_t done = 0; done < count; done += per_launch) {
    auto* axis_tallies = sweeps.waves == nullptr ? nullptr : sweeps.axis_tallies[done].data();
    launch(
        kernel, grid, stream, ensemble,
        Job{sweeps.spins.data(), sweeps.tallies[done].data(), sweeps.waves,
            reinterpret_cast<long long*>(axis_tallies), static_cast<unsigned>(sweeps.first + done),
            static_cast<unsigned>(std::min(per_launch, count - done))});
  }
}

}  // namespace reprise::gpu::cluster_kernels
