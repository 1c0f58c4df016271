// Resampling, and the launches of one temperature.
#include <cub/device/device_scan.cuh>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "gpu/anneal/population.hpp"
#include "gpu/anneal/step.cuh"
#include "gpu/support/resources.hpp"

namespace reprise::gpu {
namespace anneal_kernels {
namespace {

using anneal::Settings;

constexpr int threads = 256;

Grid grid_for(std::int64_t count) {
  return {ceil_div(count, threads), threads};
}

__device__ std::int64_t thread_index() {
  return std::int64_t{blockIdx.x} * threads + threadIdx.x;
}

__global__ void count_copies(Stream stream, std::uint32_t step, const std::uint64_t* expected,
                             const std::int32_t* levels, std::int64_t count, std::int32_t* copies) {
  const std::int64_t slot = thread_index();
  if (slot >= count) return;
  // The carry comes exactly if the draw is below the fraction.
  copies[slot] = (expected[levels[slot]] + ~stream.extra_copy(step, slot)) >> 32;
}

// `ends` are the running sums of the copies. Without them, every replica is its own parent.
__global__ void name_parents(const std::int32_t* ends, std::int64_t count, std::int64_t capacity,
                             std::int32_t* parents) {
  const std::int64_t slot = thread_index();
  if (slot >= count) return;
  const std::int64_t first = ends == nullptr ? slot : slot == 0 ? 0 : ends[slot - 1];
  const std::int64_t end = ends == nullptr ? slot + 1 : ends[slot];
  for (std::int64_t child = first; child < end && child < capacity; ++child) parents[child] = slot;
}

template <class Coding>
__global__ void pack(const typename Coding::Word* groups, lattice::Lattice lattice,
                     std::int64_t words, std::uint32_t* packed) {
  const std::int64_t i = thread_index();
  if (i >= words) return;
  const int y = i % lattice.words() / lattice.row_words();
  const int first = i % lattice.row_words() * 32;
  const std::int64_t slot = i / lattice.words();
  const auto* group = groups + slot / Coding::replicas * lattice.sites();
  const int bit = slot % Coding::replicas * bits_per_spin<Coding>;
  std::uint32_t word = 0;
  for (int x = first; x < min(first + 32, lattice.lx); ++x)
    word |= (group[place_of(lattice.lx, x, y)] >> bit & 1U) << x % 32;
  packed[i] = word;
}

template <class Coding>
__global__ void unpack(const std::uint32_t* packed, lattice::Lattice lattice, std::int64_t words,
                       typename Coding::Word* groups) {
  const std::int64_t i = thread_index();
  if (i >= words) return;
  const std::int64_t group = i / lattice.sites();
  const int x = i % lattice.lx;
  const int y = i % lattice.sites() / lattice.lx;
  const std::uint32_t* first =
      packed + group * Coding::replicas * lattice.words() + y * lattice.row_words() + x / 32;
  typename Coding::Word word = 0;
  for (int member = 0; member < Coding::replicas; ++member)
    word |= (first[member * lattice.words()] >> x % 32 & 1U) << member * bits_per_spin<Coding>;
  groups[group * lattice.sites() + place_of(lattice.lx, x, y)] = word;
}

struct Scratch {
  Scratch(const Settings& settings, void* memory) {
    const std::int64_t sites = settings.lattice().sites();
    const std::int64_t spins_per_byte = settings.coding == anneal::Coding::single_spin ? 1 : 8;
    Arena arena(memory);
    for (char*& buffer : spins)
      buffer = arena.take<char>(settings.capacity() * sites / spins_per_byte);
    expected = arena.take<std::uint64_t>(sites + 1);
    census_size = sites + 1 + sites / 2 + 1;
    census = arena.take<std::uint32_t>(census_size);
    copies = arena.take<std::int32_t>(settings.capacity());
    check(cub::DeviceScan::InclusiveSum(nullptr, scan_bytes, copies, copies, settings.capacity()));
    scan = arena.take<char>(scan_bytes);
    bytes = arena.used();
  }

  std::array<char*, 2> spins{};
  std::uint64_t* expected;
  std::uint32_t* census;
  std::int64_t census_size;
  std::int32_t* copies;
  char* scan;
  std::size_t scan_bytes = 0;
  std::int64_t bytes;
};

template <class Coding, bool Tuned>
class DevicePopulation : public anneal::Population {
 public:
  DevicePopulation(const Settings& settings, const anneal::Record& record, void* scratch,
                   cudaStream_t stream)
      : settings_(settings), record_(record), scratch_(settings, scratch), stream_(stream) {}

  void clear() override {
    static_assert(anneal::vacant == -1);
    const std::int64_t bytes =
        settings_.runs * (settings_.max_steps() + 1) * capacity_ * sizeof(std::int32_t);
    check(cudaMemsetAsync(record_.levels, 0xff, bytes, stream_));
    check(cudaMemsetAsync(record_.parents, 0xff, bytes, stream_));
  }

  anneal::Census take(const anneal::Step& step) override {
    const Stream random(settings_.seed, step.run);
    std::int32_t* levels = record_.levels + step.row(settings_) * capacity_;
    std::int32_t* parents = record_.parents + step.row(settings_) * capacity_;
    if (step.index == 0) {
      launch(name_parents, grid_for(settings_.replicas), stream_, nullptr, settings_.replicas,
             capacity_, parents);
    } else {
      resample(step, random, levels - capacity_, parents);
    }

    std::swap(scratch_.spins[0], scratch_.spins[1]);
    check(
        cudaMemsetAsync(scratch_.census, 0, scratch_.census_size * sizeof(std::uint32_t), stream_));
    const auto sweeps = static_cast<std::uint32_t>(step.index == 0 ? 0 : settings_.sweeps);
    const Job job{Rule(random, step.thresholds),
                  settings_.size,
                  static_cast<std::uint32_t>(step.index - 1) * sweeps,
                  sweeps,
                  scratch_.spins[1],
                  scratch_.spins[0],
                  parents,
                  levels,
                  scratch_.census};
    launch(kernel(), {capacity_ / Coding::replicas, Coding::threads, on_chip_ ? group_bytes_ : 0},
           stream_, job);
    return download_census();
  }

  void finish() override {
    const std::int64_t words = count_ * lattice_.words();
    check(cudaMemsetAsync(record_.spins, 0, capacity_ * lattice_.words() * sizeof(std::uint32_t),
                          stream_));
    launch(pack<Coding>, grid_for(words), stream_,
           reinterpret_cast<Coding::Word*>(scratch_.spins[0]), lattice_, words, record_.spins);
  }

  void restore(std::int64_t count) override {
    count_ = count;
    const std::int64_t words = capacity_ / Coding::replicas * lattice_.sites();
    launch(unpack<Coding>, grid_for(words), stream_, record_.spins, lattice_, words,
           reinterpret_cast<Coding::Word*>(scratch_.spins[0]));
  }

 private:
  auto kernel() const {
    if constexpr (Tuned) {
      if (on_chip_ && settings_.size == 32) return take_step<Coding, true, 32>;
      if (on_chip_ && settings_.size == 64) return take_step<Coding, true, 64>;
      if (on_chip_ && settings_.size == 128) return take_step<Coding, true, 128>;
      if (on_chip_) return take_step<Coding, true>;
    }
    return take_step<Coding, false>;
  }

  void resample(const anneal::Step& step, const Stream& random, const std::int32_t* levels,
                std::int32_t* parents) {
    std::ranges::copy(step.copies, expected_.get());
    check(cudaMemcpyAsync(scratch_.expected, expected_.get(),
                          step.copies.size() * sizeof(std::uint64_t), cudaMemcpyHostToDevice,
                          stream_));
    launch(count_copies, grid_for(count_), stream_, random, static_cast<std::uint32_t>(step.index),
           scratch_.expected, levels, count_, scratch_.copies);
    check(cub::DeviceScan::InclusiveSum(scratch_.scan, scratch_.scan_bytes, scratch_.copies,
                                        scratch_.copies, count_, stream_));
    launch(name_parents, grid_for(count_), stream_, scratch_.copies, count_, capacity_, parents);
  }

  anneal::Census download_census() {
    const std::uint32_t* first = census_.get();
    check(cudaMemcpyAsync(census_.get(), scratch_.census,
                          scratch_.census_size * sizeof(std::uint32_t), cudaMemcpyDeviceToHost,
                          stream_));
    check(cudaStreamSynchronize(stream_));
    const std::uint32_t* split = first + lattice_.levels();
    count_ = std::accumulate(first, split, std::int64_t{0});
    return {{first, split}, {split, first + scratch_.census_size}};
  }

  Settings settings_;
  anneal::Record record_;
  Scratch scratch_;
  cudaStream_t stream_;
  lattice::Lattice lattice_ = settings_.lattice();
  std::int64_t capacity_ = settings_.capacity();
  std::int64_t group_bytes_ = lattice_.sites() * sizeof(typename Coding::Word);
  bool on_chip_ = Tuned && group_bytes_ <= max_shared_bytes();
  Pinned<std::uint32_t> census_ = make_pinned<std::uint32_t>(scratch_.census_size);
  Pinned<std::uint64_t> expected_ = make_pinned<std::uint64_t>(lattice_.levels());
  std::int64_t count_ = 0;
};

}  // namespace
}  // namespace anneal_kernels

std::int64_t population_scratch_bytes(const anneal::Settings& settings) {
  return anneal_kernels::Scratch(settings, nullptr).bytes;
}

std::unique_ptr<anneal::Population> make_population(const anneal::Settings& settings,
                                                    const anneal::Record& record,
                                                    AnnealDesign design, void* scratch,
                                                    cudaStream_t stream) {
  using namespace anneal_kernels;
  const auto make = [&]<class Coding, bool Tuned>() {
    return std::make_unique<DevicePopulation<Coding, Tuned>>(settings, record, scratch, stream);
  };
  const bool tuned = design == AnnealDesign::tuned;
  if (settings.coding == anneal::Coding::single_spin) {
    if (tuned) return make.operator()<TunedSingleSpin, true>();
    return make.operator()<PaperSingleSpin, false>();
  }
  if (tuned != (settings.coding == anneal::Coding::multi_spin))
    throw std::invalid_argument("that design has another coding");
  if (tuned) return make.operator()<MultiSpin, true>();
  return make.operator()<PaperMultiSpin, false>();
}

}  // namespace reprise::gpu
