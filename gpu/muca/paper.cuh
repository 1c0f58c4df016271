// The paper's design: a byte for each spin in global memory, both random numbers drawn by every
// thread, and a global atomic for each measurement.
#pragma once

#include "gpu/muca/job.cuh"

namespace reprise::gpu::muca_kernels {

inline constexpr int paper_threads = 256;

// `bytes` is (sites, walkers), so that a warp's loads of one site lie together.
static __global__ void __launch_bounds__(paper_threads)
    walk_in_global_memory(Job job, std::uint8_t* bytes) {
  const Walker walker(job);
  if (!walker.exists) return;
  const int size = job.lattice.lx;
  const auto spin = [&](int x, int y) -> std::uint8_t& {
    return bytes[(x + size * y) * job.walkers + walker.id];
  };
  const auto word = [&](int x, int y) -> std::uint32_t& {
    return walker.packed[y * job.lattice.row_words() + x / 32];
  };
  const auto before = [&](int i) { return i == 0 ? size - 1 : i - 1; };
  const auto after = [&](int i) { return i + 1 == size ? 0 : i + 1; };

  int level = 0;
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      const auto bit = [&](int at_x, int at_y) { return word(at_x, at_y) >> at_x % 32 & 1; };
      spin(x, y) = bit(x, y);
      level += (bit(x, y) ^ bit(after(x), y)) + (bit(x, y) ^ bit(x, after(y)));
    }
  }
  level /= 2;

  const auto make_updates = [&](std::uint64_t draw, std::int64_t count, bool measured) {
    for (; count > 0; count -= 4, ++draw) {
      const Draw sites = job.stream.sites(draw);
      const Draw words = job.stream.acceptances(job.stream.generator_of(walker.id), draw);
#pragma unroll
      for (int t = 0; t < 4; ++t) {
        if (t >= count) break;
        const int site = Stream::site_of(sites[t], size * size);
        const int x = site % size;
        const int y = site / size;
        const int own = spin(x, y);
        const int down =
            spin(before(x), y) + spin(after(x), y) + spin(x, before(y)) + spin(x, after(y));
        const int unsatisfied = own == 0 ? down : 4 - down;
        if (words[t] <= __ldg(job.thresholds + (unsatisfied * (size * size + 1) + level))) {
          spin(x, y) = 1 - own;
          level += 2 - unsatisfied;
        }
        if (measured) atomicAdd(walker.histogram + level, Count{1});
      }
    }
  };
  make_updates(1, job.thermalising, false);
  make_updates(job.first_measured_draw(), job.measured, true);

  for (int y = 0; y < size; ++y) {
    for (int first = 0; first < size; first += 32) {
      std::uint32_t bits = 0;
      for (int x = first; x < min(first + 32, size); ++x)
        bits |= std::uint32_t{spin(x, y)} << x % 32;
      word(first, y) = bits;
    }
  }
}

}  // namespace reprise::gpu::muca_kernels
