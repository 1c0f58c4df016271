// A stretch of the sequence in shared memory, in the form that the filter's sums need.
#pragma once

#include <cub/block/block_scan.cuh>

#include "reference/motif/filter.hpp"

namespace reprise::gpu::motif_kernels {

using namespace motif;

// The model and the filter, on the device.
struct Tables {
  int order;
  int patterns;
  int seed_length;
  const Pattern* pattern_list;
  const double* log_theta;
  const double* log_p;
  const Filter::Rule* rules;
  const uint4* costs;  // Four columns, each with a byte for each base.
  const std::int32_t* surprises;
  const std::uint32_t* lists;
  const std::uint16_t* candidates;
};

class ContextTracker {
 public:
  __device__ explicit ContextTracker(int order) : full_(1U << 2 * order) {}

  // Returns the place of (context, base) in a table, and moves on. Without a base it has no
  // meaning.
  __device__ unsigned push(unsigned base) {
    const unsigned word = 4 * context_ + base % 4;
    context_ = base >= no_base    ? no_context
               : context_ < full_ ? word
                                  : full_ + (word & (full_ - 1));
    return word;
  }

 private:
  unsigned full_;
  unsigned context_ = no_context;
};

// The sum of four columns' costs, for the four bases in the low byte of `bases`, and of `before`.
__device__ inline unsigned add_four_costs(uint4 four, unsigned bases, unsigned before) {
  // In a selector of __byte_perm, each nibble picks a byte, and adding 4 picks from the second
  // word.
  constexpr unsigned second_from_second_word = 0x40;
  constexpr unsigned low_halves = 0x5410;
  constexpr unsigned four_ones = 0x01010101;  // A dot product with these adds the bytes.
  const unsigned early =
      __byte_perm(four.x, four.y, (bases & 3) | (bases & 12) << 2 | second_from_second_word);
  const unsigned late =
      __byte_perm(four.z, four.w, (bases >> 4 & 3) | (bases >> 2 & 48) | second_from_second_word);
  return __dp4a(__byte_perm(early, late, low_halves), four_ones, before);
}

struct Tile {
  static constexpr int threads = 256;
  static constexpr int per_thread = 16;
  static constexpr int size = threads * per_thread;
  // A seed's window reaches up to max_width either way, and its context further back.
  static constexpr int left_margin = max_width + per_thread;
  static constexpr int owned = size - left_margin - max_width - per_thread;

  __device__ static std::int64_t origin(const Fragment& fragment) {
    return fragment.begin + std::int64_t{blockIdx.x} * owned - left_margin;
  }

  __device__ void load(const Tables& tables, const Fragment& fragment) {
    for (int i = threadIdx.x; i < size; i += threads)
      letters[i] = fragment.at(origin(fragment) + i);
    __syncthreads();

    const int first = threadIdx.x * per_thread;
    ContextTracker context(tables.order);
    for (int i = max(first - tables.order, 0); i < first; ++i) context.push(letters[i]);
    const uint4 own = *reinterpret_cast<const uint4*>(letters + first);
    const unsigned quads[] = {own.x, own.y, own.z, own.w};
    unsigned sums[per_thread];
    unsigned word = 0;
#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
      const unsigned base = quads[i / 4] >> 8 * (i % 4) & 255;
      const unsigned place = context.push(base);
      sums[i] = base < no_base ? tables.surprises[place] : Filter::barrier;
      word |= base % 4 << 2 * i;
    }
    packed[threadIdx.x] = word;
    Scan(scan).ExclusiveSum(sums, sums);
#pragma unroll
    for (int i = 0; i < per_thread; ++i) surprise[padded(first + i)] = sums[i];
    __syncthreads();
  }

  // The 16 bases from here on, the first lowest.
  __device__ unsigned bases_at(int place) const {
    return __funnelshift_r(packed[place / 16], packed[place / 16 + 1], 2 * place);
  }

  __device__ bool passes(const Tables& tables, const Filter::Rule& rule, int start) const {
    const uint4* columns = tables.costs + rule.first / 4;
    unsigned cost = 0;
    unsigned bases = 0;
    for (int j = 0; j < rule.width; j += 4) {
      bases = j % 16 == 0 ? bases_at(start + j) : bases >> 8;
      cost = add_four_costs(*columns++, bases, cost);
    }
    const unsigned gained = surprise[padded(start + rule.width)] - surprise[padded(start)];
    return static_cast<int>(gained - Filter::units_per_cost * cost) >= rule.needed;
  }

  // Threads that write 16 apart then use different banks.
  __device__ static int padded(int place) { return place + place / 32; }

  using Scan = cub::BlockScan<unsigned, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  alignas(16) std::uint8_t letters[size];
  unsigned packed[threads];
  unsigned surprise[size + size / 32];  // Running sums, which may wrap.
  Scan::TempStorage scan;
};

}  // namespace reprise::gpu::motif_kernels
