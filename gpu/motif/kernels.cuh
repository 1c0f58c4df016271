// A scan is a filter, of which there are two, and then the exact scores of what passed.
#pragma once

#include "gpu/motif/tile.cuh"

namespace reprise::gpu::motif_kernels {

// `count` goes on rising when the list is full, and so tells how large it must be.
struct List {
  Key* keys;
  unsigned long long* count;
  std::int64_t capacity;

  __device__ unsigned long long append(Key key) const {
    const unsigned long long place = atomicAdd(count, 1);
    if (place < capacity) keys[place] = key;
    return place;
  }
};

__device__ inline void try_window(const Tile& tile, const Tables& tables, const Fragment& fragment,
                                  const Filter::Rule& rule, int pattern, int start,
                                  const List& passed) {
  if (!tile.passes(tables, rule, start)) return;
  const std::int64_t position = Tile::origin(fragment) + start;
  if (position >= fragment.begin && position < fragment.end)
    passed.append(key_of(position, pattern));
}

// The paper's design: a thread for each position, and every pattern in turn.
__global__ void __launch_bounds__(Tile::threads)
    filter_every_window(Tables tables, Fragment fragment, List passed) {
  __shared__ Tile tile;
  tile.load(tables, fragment);
  for (int pattern = 0; pattern < tables.patterns; ++pattern) {
    const Filter::Rule rule = tables.rules[pattern];
    for (int i = threadIdx.x; i < Tile::owned; i += Tile::threads)
      try_window(tile, tables, fragment, rule, pattern, Tile::left_margin + i, passed);
  }
}

// Each lane looks up the word at one position. Their lists differ widely in length, so the warp
// lays them end to end and takes 32 candidates at a time.
__global__ void __launch_bounds__(Tile::threads)
    filter_by_seeds(Tables tables, Fragment fragment, List passed) {
  constexpr unsigned all = 0xffffffff;
  __shared__ Tile tile;
  tile.load(tables, fragment);
  const int lane = threadIdx.x % 32;
  for (int row = threadIdx.x - lane; row < Tile::owned; row += Tile::threads) {
    const int first_seed = Tile::left_margin + row;
    const unsigned word = tile.bases_at(first_seed + lane) & ((1U << 2 * tables.seed_length) - 1);
    const unsigned list_end = tables.lists[word + 1];
    unsigned through = list_end - tables.lists[word];  // The candidates of the lanes up to this.
    for (int step = 1; step < 32; step *= 2) {
      const unsigned earlier = __shfl_up_sync(all, through, step);
      if (lane >= step) through += earlier;
    }
    const unsigned total = __shfl_sync(all, through, 31);

    for (unsigned taken = 0; taken < total; taken += 32) {
      const unsigned rank = taken + lane;
      int owner = 0;
      for (int step = 16; step > 0; step /= 2) {
        if (__shfl_sync(all, through, owner + step - 1) <= rank) owner += step;
      }
      const unsigned place = __shfl_sync(all, list_end - through, owner) + rank;
      if (rank >= total) continue;
      const int pattern = tables.candidates[place];
      const Filter::Rule rule = tables.rules[pattern];
      try_window(tile, tables, fragment, rule, pattern, first_seed + owner - rule.seed, passed);
    }
  }
}

// `hits` has the capacity of `passed`.
__global__ void rescore(Tables tables, Fragment fragment, List passed, List hits, double* scores) {
  if (*passed.count > passed.capacity) return;
  for (std::int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < *passed.count;
       i += gridDim.x * blockDim.x) {
    const Key key = passed.keys[i];
    const Pattern pattern = tables.pattern_list[pattern_of(key)];
    ContextTracker context(tables.order);
    for (int j = -tables.order; j < 0; ++j) context.push(fragment.at(start_of(key) + j));
    const std::uint8_t* window = fragment.bases + (start_of(key) - fragment.first);
    double motif = 0, background = 0;
    for (int j = 0; j < pattern.width; ++j) {
      motif += tables.log_theta[4 * (pattern.first + j) + window[j]];
      background += tables.log_p[context.push(window[j])];
    }
    if (motif - background >= pattern.threshold) scores[hits.append(key)] = motif - background;
  }
}

}  // namespace reprise::gpu::motif_kernels
