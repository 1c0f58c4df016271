// The occasional steps of a chain, which shift its sites and group its columns. Each is called by
// the whole block. reference/motif/alignment.hpp says what they decide.
#pragma once

#include "gpu/motif/words.cuh"

namespace reprise::gpu::motif_kernels {

struct Sites {
  const Peaks& peaks;
  const Sampling& sampling;
  Site* of;

  __device__ Word word(int peak) const {
    Window window{sampling.width};
    window.read(peaks.bases + peaks.starts[peak] + of[peak] / 2, sampling.width);
    return of[peak] % 2 == 0 ? window.plus : window.minus;
  }
};

template <class T, int Rows, int Columns>
__device__ void clear(T (&table)[Rows][Columns]) {
  for (int i = threadIdx.x; i < Rows * Columns; i += blockDim.x)
    table[i / Columns][i % Columns] = 0;
  __syncthreads();
}

struct Shifter {
  static constexpr int most_columns = max_discovered_width + 2 * max_shift;

  __device__ void shift(const Sites& sites) {
    const auto& [peaks, sampling, of] = sites;
    const int columns = sampling.width + 2 * max_shift;
    clear(counts);
    for (int peak = threadIdx.x; peak < peaks.count; peak += blockDim.x) {
      if (of[peak] == no_site) continue;
      const std::int64_t first = peaks.starts[peak] + of[peak] / 2 - max_shift;
      for (int i = 0; i < columns; ++i) {
        if (first + i < peaks.starts[peak] || first + i >= peaks.starts[peak + 1]) continue;
        const int base = peaks.bases[first + i];
        if (base < no_base)
          atomicAdd(of[peak] % 2 == 0 ? &counts[i][base] : &counts[columns - 1 - i][3 - base], 1);
      }
    }
    __syncthreads();

    if (threadIdx.x < columns) {
      const int* n = counts[threadIdx.x];
      double gain = -lgamma(n[0] + n[1] + n[2] + n[3] + 4 * sampling.pseudocount);
      for (int base = 0; base < 4; ++base)
        gain += lgamma(n[base] + sampling.pseudocount) - n[base] * sampling.log_p[base];
      gains[threadIdx.x] = gain;
    }
    __syncthreads();

    const auto gain = [&](int shift) {
      double sum = 0;
      for (int j = 0; j < sampling.width; ++j) sum += gains[max_shift + shift + j];
      return sum;
    };
    int best = 0;
    for (int shift = -max_shift; shift <= max_shift; ++shift)
      best = gain(shift) > gain(best) + 1e-3 ? shift : best;
    for (int peak = threadIdx.x; peak < peaks.count; peak += blockDim.x) {
      if (of[peak] == no_site) continue;
      const int strand = of[peak] % 2;
      const int start = of[peak] / 2 + (strand == 0 ? best : -best);
      const std::int64_t position = peaks.starts[peak] + start;
      const bool fits = start >= 0 && position < peaks.starts[peak + 1] && peaks.odds[position] > 0;
      of[peak] = fits ? 2 * start + strand : no_site;
    }
    __syncthreads();
  }

  int counts[most_columns][4];
  double gains[most_columns];
};

struct Grouper {
  static constexpr int most = max_discovered_width;

  __device__ void group(const Sites& sites, std::int32_t* leaders) {
    const int width = sites.sampling.width;
    clear(strength);
    for (int i = 0; i + 1 < width; ++i) measure_against(sites, i);
    if (threadIdx.x < 32) choose(sites.sampling, leaders);
    __syncthreads();
  }

  __device__ void measure_against(const Sites& sites, int i) {
    const int width = sites.sampling.width;
    clear(pairs);
    for (int peak = threadIdx.x; peak < sites.peaks.count; peak += blockDim.x) {
      if (sites.of[peak] == no_site) continue;
      const Word word = sites.word(peak);
      for (int j = i + 1; j < width; ++j)
        atomicAdd(&pairs[j][4 * (word >> 2 * i & 3) + (word >> 2 * j & 3)], 1);
    }
    __syncthreads();
    if (const int j = threadIdx.x; j > i && j < width) {
      std::int64_t rows[4] = {}, columns[4] = {}, n = 0, sum = 0;
      for (int cell = 0; cell < 16; ++cell) {
        rows[cell / 4] += pairs[j][cell];
        columns[cell % 4] += pairs[j][cell];
        n += pairs[j][cell];
      }
      for (int cell = 0; cell < 16; ++cell)
        sum += llabs(n * pairs[j][cell] - rows[cell / 4] * columns[cell % 4]);
      strength[i][j] = strength[j][i] = sum;
      if (j == 1) site_count = n;
    }
    __syncthreads();
  }

  // By one warp, with a lane for each column.
  __device__ void choose(const Sampling& sampling, std::int32_t* leaders) const {
    constexpr unsigned all = 0xffffffff;
    const int own = threadIdx.x;
    const auto n = static_cast<double>(site_count);
    const auto least = static_cast<std::int64_t>(n * fmax(sampling.dependence * n, 4 * sqrt(n)));
    int leader = own;
    for (unsigned taken = 0;;) {
      const bool is_free = (taken >> own & 1) == 0;
      std::int64_t best = 0;  // The strength, then the pair, so that the earliest wins a tie.
      for (int j = own + 1; is_free && j < sampling.width; ++j) {
        if ((taken >> j & 1) == 0 && strength[own][j] > least)
          best = max(best, strength[own][j] << 10 | (1023 - 32 * own - j));
      }
      for (int step = 16; step > 0; step /= 2) best = max(best, __shfl_xor_sync(all, best, step));
      if (best == 0) break;
      const int i = (1023 - best % 1024) / 32, j = (1023 - best % 1024) % 32;
      const unsigned thirds =
          __ballot_sync(all, is_free && strength[own][i] > least && strength[own][j] > least);
      const unsigned members = 1U << i | 1U << j | (thirds & -thirds);
      if ((members >> own & 1) != 0) leader = __ffs(members) - 1;
      taken |= members;
    }
    leaders[own] = leader;
  }

  int pairs[most][16];
  std::int64_t strength[most][most];
  std::int64_t site_count;
};

}  // namespace reprise::gpu::motif_kernels
