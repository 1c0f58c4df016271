// A block runs all sweeps of one chain, with its motif in shared memory, and a warp for each
// sequence.
#include "gpu/motif/adapt.cuh"
#include "gpu/motif/sampler.hpp"
#include "gpu/support/kernel.cuh"
#include "reference/support/philox.hpp"

namespace reprise::gpu {
namespace {

using namespace motif_kernels;

constexpr int threads = 512;
constexpr unsigned all_lanes = 0xffffffff;

struct ChainState {
  Motif motif;
  WordTables tables;
  union {
    int counts[max_discovered_width][64];
    Shifter shifter;
    Grouper grouper;
  };
};

struct Sweep {
  const Sites& sites;
  const Philox& philox;
  ChainState& state;
  unsigned number;

  __device__ Draw draw(unsigned index, unsigned purpose) const {
    return philox({blockIdx.x, number, index, purpose});
  }
  __device__ static double unit(std::uint32_t bits) { return bits * 0x1p-32 + 0x1p-33; }

  __device__ double gamma(double shape, int index) const {
    const double d = shape + 2.0 / 3;
    for (int purpose = 1;; ++purpose) {
      const Draw bits = draw(index, purpose);
      const double normal = sqrt(-2 * log(unit(bits[0]))) * cospi(2 * unit(bits[1]));
      const double root = 1 + normal * rsqrt(9 * d);
      const double v = root * root * root;
      if (root > 0 && log(unit(bits[2])) < normal * normal / 2 + d - d * v + d * log(v))
        return fmax(d * v * exp(log(unit(bits[3])) / shape), 1e-300);
    }
  }

  __device__ void draw_motif() const {
    const int width = sites.sampling.width;
    const Group* groups = state.tables.groups;
    clear(state.counts);
    for (int peak = threadIdx.x; number > 0 && peak < sites.peaks.count; peak += threads) {
      if (sites.of[peak] == no_site) continue;
      const Word word = sites.word(peak);
      for (int j = 0; j < width; ++j) {
        if (groups[j].size > 0) atomicAdd(&state.counts[j][groups[j].cell_of(word)], 1);
      }
    }
    __syncthreads();

    // Cell by cell, so that the few cells of single columns fill whole warps.
    for (int i = threadIdx.x; i < 64 * width; i += threads) {
      const int j = i % width, cell = i / width;
      if (cell >= groups[j].cells()) continue;
      const double shape =
          state.counts[j][cell] + 4 * sites.sampling.pseudocount / groups[j].cells();
      state.motif.cells[j][cell] = number == 0 ? 1 : gamma(shape, 64 * j + cell);
    }
    __syncthreads();
    if (const int j = threadIdx.x; j < width) {
      double* cells = state.motif.cells[j];
      double total = 0;
      for (int cell = 0; cell < groups[j].cells(); ++cell) total += cells[cell];
      for (int cell = 0; cell < groups[j].cells(); ++cell)
        cells[cell] = fmax(cells[cell] / total, least_probability);
    }
    __syncthreads();
    state.tables.fill(state.motif);
  }

  // Calls visit(site, weight) along this lane's share of a sequence, which is contiguous.
  template <class Visit>
  __device__ void walk(int peak, const Visit& visit) const {
    const auto& [peaks, sampling, of] = sites;
    const std::int64_t first = peaks.starts[peak];
    const int windows = static_cast<int>(peaks.starts[peak + 1] - first) - sampling.width;
    const int share = (windows + 31) / 32;
    const int begin = threadIdx.x % 32 * share;
    const int end = min(begin + share, windows);
    if (windows <= 0 || begin >= end) return;
    Window window{sampling.width};
    window.read(peaks.bases + first + begin, sampling.width - 1);
    for (int start = begin; start < end; ++start) {
      window.push(peaks.bases[first + start + sampling.width - 1]);
      const double2 weights = state.tables.weigh(state.motif, window, peaks.odds[first + start]);
      visit(2 * start, weights.x);
      if (sampling.strands == 2) visit(2 * start + 1, weights.y);
    }
  }

  __device__ Site best_site(int peak, double none) const {
    double most = none;
    Site best = no_site;
    walk(peak, [&](Site site, double weight) {
      best = weight > most ? site : best;
      most = fmax(most, weight);
    });
    double top = most;
    for (int step = 16; step > 0; step /= 2) top = fmax(top, __shfl_xor_sync(all_lanes, top, step));
    return __shfl_sync(all_lanes, best, __ffs(__ballot_sync(all_lanes, most == top)) - 1);
  }

  // The lanes' totals choose a lane, which then walks its share again.
  __device__ Site sampled_site(int peak, double none, double uniform) const {
    const int lane = threadIdx.x % 32;
    double own = 0;
    walk(peak, [&](Site, double weight) { own += weight; });
    double through = own;
    for (int step = 1; step < 32; step *= 2) {
      const double earlier = __shfl_up_sync(all_lanes, through, step);
      if (lane >= step) through += earlier;
    }
    const double before = __shfl_up_sync(all_lanes, through, 1);
    double left =
        uniform * (none + __shfl_sync(all_lanes, through, 31)) - none - (lane == 0 ? 0 : before);
    const unsigned reached = __ballot_sync(all_lanes, own > 0 && left >= 0);
    if (reached == 0) return no_site;
    const int chosen_lane = 31 - __clz(reached);
    Site chosen = no_site;
    if (lane == chosen_lane) {
      walk(peak, [&](Site site, double weight) {
        if (left >= 0 && weight > 0) chosen = site;
        left -= weight;
      });
    }
    return __shfl_sync(all_lanes, chosen, chosen_lane);
  }

  __device__ void draw_sites() const {
    const double share = sites.sampling.sampled_share;
    const double none = 1 - sites.sampling.site_share;
    const int count = sites.peaks.count;
    for (int peak = threadIdx.x / 32; peak < count; peak += threads / 32) {
      const Draw bits = draw(peak, 0);
      const double chance = share + fmin(share, 1 - share) * (count - 2.0 * peak - 1) / count;
      const Site site = number == 0 || unit(bits[2]) < chance
                            ? sampled_site(peak, none, (bits[0] + unit(bits[1])) * 0x1p-32)
                            : best_site(peak, none);
      if (threadIdx.x % 32 == 0) sites.of[peak] = site;
    }
    __syncthreads();
  }
};

__global__ void __launch_bounds__(threads, 2)
    run_chains(const __grid_constant__ Peaks peaks, const __grid_constant__ Sampling sampling,
               const __grid_constant__ Philox philox, Site* all_sites, std::int32_t* leaders) {
  __shared__ ChainState state;
  const Sites sites{peaks, sampling, all_sites + std::int64_t{blockIdx.x} * peaks.count};
  if (threadIdx.x < max_discovered_width) state.motif.leaders[threadIdx.x] = threadIdx.x;
  __syncthreads();
  state.tables.find_groups(state.motif, sampling.width);
  for (unsigned number = 0; number < sampling.sweeps; ++number) {
    if (number > 0 && sampling.period > 0 && number % sampling.period == 0) {
      state.shifter.shift(sites);
      if (2 * number >= sampling.sweeps) {
        state.grouper.group(sites, state.motif.leaders);
        state.tables.find_groups(state.motif, sampling.width);
      }
    }
    const Sweep sweep{sites, philox, state, number};
    sweep.draw_motif();
    sweep.draw_sites();
  }
  if (threadIdx.x < sampling.width)
    leaders[std::int64_t{blockIdx.x} * sampling.width + threadIdx.x] =
        state.motif.leaders[threadIdx.x];
}

__global__ void weigh_every_window(Peaks peaks, std::int64_t positions, Sampling sampling,
                                   const Motif* motif, double2* weights) {
  __shared__ WordTables tables;
  tables.find_groups(*motif, sampling.width);
  tables.fill(*motif);
  const std::int64_t position = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (position >= positions) return;
  Window window{sampling.width};
  if (peaks.odds[position] > 0) window.read(peaks.bases + position, sampling.width);
  const double2 both = tables.weigh(*motif, window, peaks.odds[position]);
  weights[position] = {both.x, sampling.strands == 2 ? both.y : 0};
}

}  // namespace

void sample_motifs(const Peaks& peaks, const Sampling& sampling, int chains, Site* sites,
                   std::int32_t* leaders, cudaStream_t stream) {
  launch(run_chains, {chains, threads}, stream, peaks, sampling,
         Philox(sampling.seed, sampling.seed >> 32), sites, leaders);
}

void weigh_windows(const Peaks& peaks, std::int64_t positions, const Sampling& sampling,
                   const Motif* motif, double* weights, cudaStream_t stream) {
  launch(weigh_every_window, {ceil_div(positions, threads), threads}, stream, peaks, positions,
         sampling, motif, reinterpret_cast<double2*>(weights));
}

}  // namespace reprise::gpu
