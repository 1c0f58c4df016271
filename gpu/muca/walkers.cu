// Chooses a kernel and its grid for each walk.
#include <algorithm>
#include <limits>

#include "gpu/muca/paper.cuh"
#include "gpu/muca/tuned.cuh"
#include "gpu/muca/walkers.hpp"
#include "gpu/support/too_large.hpp"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace muca_kernels {
namespace {

using lattice::Lattice;

// With fewer threads than this, a multiprocessor only waits on latency, and is no quicker.
constexpr int busy_threads = 128;

__global__ void draw_spins(Stream stream, Lattice lattice, std::int64_t words,
                           std::uint32_t* spins) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= words) return;
  const int row_start = i % lattice.words() / lattice.row_words() * lattice.lx;
  const int first = i % lattice.row_words() * 32;
  std::uint32_t word = 0;
  for (int x = first; x < min(first + 32, lattice.lx); ++x) {
    const int site = row_start + x;
    word |= stream.first_spins(i / lattice.words(), site / 4)[site % 4] >> 31 << x % 32;
  }
  spins[i] = word;
}

std::int64_t shared_bytes(const Lattice& lattice, int threads) {
  return lattice.lx <= 32 ? chip_bytes<std::uint32_t>(lattice, threads)
                          : chip_bytes<std::uint64_t>(lattice, threads);
}

bool fits_on_chip(const Lattice& lattice, int threads) {
  return lattice.lx <= max_tuned_muca_side && shared_bytes(lattice, threads) <= max_shared_bytes();
}

// The block size that leaves the busiest multiprocessor the least to do.
int choose_threads(const Lattice& lattice, std::int64_t walkers, int groups) {
  const int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
  int best = warp_size;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (int threads = warp_size; threads <= max_threads && fits_on_chip(lattice, threads);
       threads += warp_size) {
    const std::int64_t blocks = groups * ceil_div(ceil_div(walkers, groups), threads);
    const std::int64_t cost = ceil_div(blocks, multiprocessors) * (threads + busy_threads);
    if (cost < least) least = cost, best = threads;
  }
  return best;
}

struct Scratch {
  Scratch(const muca::Settings& settings, MucaDesign design, void* memory)
      : on_chip(design == MucaDesign::tuned && fits_on_chip(settings.lattice(), warp_size)) {
    const Lattice lattice = settings.lattice();
    Arena arena(memory);
    thresholds = arena.take<std::uint32_t>(lattice.levels() * muca::flip_kinds);
    histograms = arena.take<Count>(lattice.levels() * muca::max_groups);
    spin_bytes = arena.take<std::uint8_t>(on_chip ? 0 : lattice.sites() * settings.walkers);
    bytes = arena.used();
  }

  bool on_chip;
  std::uint32_t* thresholds;
  Count* histograms;
  std::uint8_t* spin_bytes;
  std::int64_t bytes;
};

class DeviceWalkers : public muca::Walkers {
 public:
  DeviceWalkers(const muca::Settings& settings, std::uint32_t* spins, const Scratch& scratch,
                cudaStream_t stream)
      : lattice_(settings.lattice()),
        walkers_(settings.walkers),
        spins_(spins),
        scratch_(scratch),
        stream_(stream) {}

  void randomise(const Stream& random) override {
    const std::int64_t words = walkers_ * lattice_.words();
    launch(draw_spins, {ceil_div(words, paper_threads), paper_threads}, stream_, random, lattice_,
           words, spins_);
  }

  std::vector<std::int64_t> take(const muca::Walk& walk) override {
    std::vector<std::int64_t> counts(walk.groups * lattice_.levels());
    const std::size_t count_bytes = counts.size() * sizeof(Count);
    check(cudaMemcpyAsync(scratch_.thresholds, walk.thresholds.data(),
                          walk.thresholds.size() * sizeof(std::uint32_t), cudaMemcpyHostToDevice,
                          stream_));
    check(cudaMemsetAsync(scratch_.histograms, 0, count_bytes, stream_));

    const int threads =
        scratch_.on_chip ? choose_threads(lattice_, walkers_, walk.groups) : paper_threads;
    const auto share = static_cast<int>(ceil_div(ceil_div(walkers_, walk.groups), threads));
    const std::int64_t blocks = std::int64_t{share} * walk.groups;
    const Job job{lattice_,    walkers_,           walk.groups,   share,
                  walk.stream, walk.thermalising,  walk.measured, scratch_.thresholds,
                  spins_,      scratch_.histograms};
    if (scratch_.on_chip) {
      launch(lattice_.lx <= 32 ? walk_on_chip<std::uint32_t> : walk_on_chip<std::uint64_t>,
             {blocks, threads, shared_bytes(lattice_, threads)}, stream_, job);
    } else {
      launch(walk_in_global_memory, {blocks, threads}, stream_, job, scratch_.spin_bytes);
    }
    check(cudaMemcpyAsync(counts.data(), scratch_.histograms, count_bytes, cudaMemcpyDeviceToHost,
                          stream_));
    check(cudaStreamSynchronize(stream_));
    return counts;
  }

 private:
  Lattice lattice_;
  std::int64_t walkers_;
  std::uint32_t* spins_;
  Scratch scratch_;
  cudaStream_t stream_;
};

}  // namespace
}  // namespace muca_kernels

void require_tuned_walkers(const muca::Settings& settings) {
  require_shared_memory(muca_kernels::shared_bytes(settings.lattice(), warp_size),
                        max_shared_bytes());
}

std::int64_t walkers_scratch_bytes(const muca::Settings& settings, MucaDesign design) {
  return muca_kernels::Scratch(settings, design, nullptr).bytes;
}

std::unique_ptr<muca::Walkers> make_walkers(const muca::Settings& settings, std::uint32_t* spins,
                                            MucaDesign design, void* scratch, cudaStream_t stream) {
  return std::make_unique<muca_kernels::DeviceWalkers>(
      settings, spins, muca_kernels::Scratch(settings, design, scratch), stream);
}

}  // namespace reprise::gpu
