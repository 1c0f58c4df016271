// One temperature of one group of replicas, in one block: inherit, sweep, measure. A group's
// lattice is stored by colour, row and x / 2.
#pragma once

#include "gpu/anneal/codings.cuh"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"
#include "reference/anneal/population.hpp"

namespace reprise::gpu::anneal_kernels {

// The paper's population makes nearly five groups of 32 for each multiprocessor of an H100.
inline constexpr int resident_blocks = 5;

struct Job {
  Rule rule;
  int size;
  std::uint32_t first_sweep;
  std::uint32_t sweeps;   // None at step 0, where the replicas are drawn and not inherited.
  const void* old_spins;  // (groups, sites) words
  void* spins;
  const std::int32_t* parents;
  std::int32_t* levels;
  std::uint32_t* census;  // Levels, then magnetisations.
};

template <class Coding>
inline constexpr int bits_per_spin = 8 * sizeof(typename Coding::Word) / Coding::replicas;

__device__ inline int place_of(int size, int x, int y) {
  return ((x + y) % 2 * size + y) * (size / 2) + x / 2;
}

template <class Coding>
__device__ void randomise(const Job& job, int size, typename Coding::Word* spins) {
  const std::uint32_t first = blockIdx.x * Coding::replicas;
  for (int site = threadIdx.x; site < size * size; site += Coding::threads) {
    const std::uint32_t drawn = job.rule.stream.first_spins(site, first / 32) >> first % 32;
    std::uint32_t word = 0;
    for (int member = 0; member < Coding::replicas; ++member)
      word |= (drawn >> member & 1) << member * bits_per_spin<Coding>;
    spins[place_of(size, site % size, site / size)] = word;
  }
}

// Parents come in order, so a group descends from only a few others, each of which is read once.
template <class Coding>
__device__ void inherit(const Job& job, int sites, const std::int32_t* parents,
                        typename Coding::Word* spins) {
  constexpr int batch = 8;
  const auto* old_spins = static_cast<const typename Coding::Word*>(job.old_spins);
  for (int first = threadIdx.x; first < sites; first += batch * Coding::threads) {
    std::array<std::uint32_t, batch> words{};
    std::array<std::uint32_t, batch> sources{};
    std::int64_t loaded = -1;
#pragma unroll 1
    for (int member = 0; member < Coding::replicas && parents[member] != anneal::vacant; ++member) {
      if (const std::int64_t group = parents[member] / Coding::replicas; group != loaded) {
#pragma unroll
        for (int i = 0; i < batch; ++i)
          sources[i] = old_spins[group * sites + min(first + i * Coding::threads, sites - 1)];
        loaded = group;
      }
      const int turn = (member - parents[member] % Coding::replicas) * bits_per_spin<Coding>;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        words[i] |=
            __funnelshift_l(sources[i], sources[i], turn) & 1U << member * bits_per_spin<Coding>;
      }
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (first + i * Coding::threads < sites) spins[first + i * Coding::threads] = words[i];
    }
  }
}

// Calls visit(row, site, own word, its unsatisfied bonds) for rows y to y + 3 of column h. Going up
// a column, a row's neighbour above is the next row's neighbour beside.
template <class Word, class Visit>
__device__ void for_quad(Word* spins, int size, int colour, int h, int y, const Visit& visit) {
  const int width = size / 2;
  const int half = size * width;
  Word* own = spins + colour * half + y * width + h;
  const Word* other = spins + (1 - colour) * half + y * width + h;
  const int left = h == 0 ? width - 1 : -1;
  const int right = h + 1 == width ? 1 - width : 1;
  const std::array<int, 2> beside{colour == 0 ? left : right, colour == 0 ? right : left};

  std::uint32_t below = other[y == 0 ? half - width : -width];
  std::uint32_t level = other[0];
#pragma unroll
  for (int row = 0; row < 4; ++row, own += width, other += width) {
    if (row == 2 && size % 4 != 0 && y + 2 == size) break;
    const bool is_top = (row == 3 || (row == 1 && size % 4 != 0)) && y + row + 1 == size;
    const std::uint32_t above = other[is_top ? width - half : width];
    const std::uint32_t spin = *own;
    visit(row, (y + row) * size + 2 * h + (row % 2 ^ colour), *own,
          Bonds{spin ^ below, spin ^ level, spin ^ above, spin ^ other[beside[row % 2]]});
    below = level;
    level = above;
  }
}

// A thread's quads, without a division for each.
class Quads {
 public:
  __device__ Quads(int size, int threads)
      : size_(size),
        threads_(threads),
        h_(threadIdx.x % (size / 2)),
        y_(threadIdx.x / (size / 2) * 4),
        step_h_(threads % (size / 2)),
        step_y_(threads / (size / 2) * 4) {}

  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
    for (int first = 0, h = h_, y = y_; first < (size_ + 2) / 4 * (size_ / 2); first += threads_) {
      if (y < size_) visit(first + threadIdx.x, h, y);
      h += step_h_;
      y += step_y_;
      if (step_h_ != 0 && 2 * h >= size_) h -= size_ / 2, y += 4;
    }
  }

 private:
  int size_, threads_, h_, y_, step_h_, step_y_;
};

// Lane l gets the number of lanes whose word has bit l set, by transposing the 32 x 32 bits.
__device__ inline int count_by_bit(std::uint32_t word) {
  std::uint32_t low = 0x0000ffff;
#pragma unroll
  for (int span = 16; span > 0; span /= 2, low ^= low << span) {
    const std::uint32_t theirs = __shfl_xor_sync(all_lanes, word, span);
    word = (lane_index() & span) == 0 ? select(low, word, theirs << span)
                                      : select(low, theirs >> span, word);
  }
  return __popc(word);
}

// The level is half the number of unsatisfied bonds, and each bond has one end of colour 0.
template <class Coding>
__device__ void measure(const Job& job, int size, const std::int32_t* parents,
                        const typename Coding::Word* spins) {
  __shared__ int unsatisfied[warp_size];
  __shared__ int down[warp_size];
  if (threadIdx.x < warp_size) unsatisfied[threadIdx.x] = down[threadIdx.x] = 0;
  __syncthreads();

  const int width = size / 2;
  int bonds_here = 0;
  int down_here = 0;
  for (int i = threadIdx.x; i - lane_index() < size * width; i += Coding::threads) {
    Bonds bonds{};
    std::array<std::uint32_t, 2> pair{};
    if (const int y = i / width; y < size) {
      const int x = 2 * (i % width) + y % 2;
      const auto at = [&](int dx, int dy) {
        return spins[place_of(size, (x + dx) % size, (y + dy) % size)];
      };
      pair = {spins[i], spins[size * width + i]};
      bonds = {pair[0] ^ at(1, 0), pair[0] ^ at(size - 1, 0), pair[0] ^ at(0, 1),
               pair[0] ^ at(0, size - 1)};
    }
    for (const std::uint32_t word : bonds) bonds_here += count_by_bit(word);
    for (const std::uint32_t word : pair) down_here += count_by_bit(word);
  }
  atomicAdd(unsatisfied + lane_index(), bonds_here);
  atomicAdd(down + lane_index(), down_here);
  __syncthreads();

  const int member = threadIdx.x;
  if (member >= Coding::replicas || parents[member] == anneal::vacant) return;
  const int sites = size * size;
  const int level = unsatisfied[member * bits_per_spin<Coding>] / 2;
  job.levels[std::int64_t{blockIdx.x} * Coding::replicas + member] = level;
  atomicAdd(job.census + level, 1);
  atomicAdd(job.census + sites + 1 + abs(sites / 2 - down[member * bits_per_spin<Coding>]), 1);
}

// With OnChip, the group stays in shared memory for all of its sweeps. A Size that is known here
// turns addresses into constants; 0 stands for any.
template <class Coding, bool OnChip, int Size = 0>
__global__ void __launch_bounds__(Coding::threads, resident_blocks)
    take_step(const __grid_constant__ Job job) {
  using Word = Coding::Word;
  const int size = Size > 0 ? Size : job.size;
  const int sites = size * size;
  const std::int32_t* parents = job.parents + std::int64_t{blockIdx.x} * Coding::replicas;
  if (parents[0] == anneal::vacant) return;
  Word* home = static_cast<Word*>(job.spins) + std::int64_t{blockIdx.x} * sites;
  Word* spins = OnChip ? reinterpret_cast<Word*>(shared_memory()) : home;
  if (job.sweeps == 0) {
    randomise<Coding>(job, size, spins);
  } else {
    inherit<Coding>(job, sites, parents, spins);
  }
  __syncthreads();

  const Quads quads(size, Coding::threads);
  for (std::uint32_t sweep = job.first_sweep; sweep < job.first_sweep + job.sweeps; ++sweep) {
#pragma unroll 1
    for (int colour = 0; colour < 2; ++colour) {
      quads.for_each([&](std::uint32_t index, int h, int y) {
        Coding coding(job.rule, {index, colour, sweep, blockIdx.x});
        for_quad(spins, size, colour, h, y,
                 [&](int row, std::uint32_t site, Word& own, const Bonds& bonds) {
                   own ^= coding.flips(row, site, bonds);
                 });
      });
      __syncthreads();
    }
  }

  if (OnChip) {
    for (int i = threadIdx.x; i < sites; i += Coding::threads) home[i] = spins[i];
  }
  measure<Coding>(job, size, parents, spins);
}

}  // namespace reprise::gpu::anneal_kernels
