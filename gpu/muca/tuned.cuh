// The tuned design: the lattices, a row to a word, stay in shared memory with the thresholds and
// the histogram. All walkers visit the same site, so the block works each visit out once.
#pragma once

#include "gpu/muca/job.cuh"

namespace reprise::gpu::muca_kernels {

inline constexpr int max_threads = 1024;
// Updates between barriers.
inline constexpr int stretch = 1024;
// A block's counts then stay under 2^32.
inline constexpr int stretches_per_flush = 2048;

template <class Row>
struct alignas(2 * sizeof(Row)) Visit {
  Row trio;             // The site's bit and its two neighbours'.
  std::uint32_t place;  // Bytes: x, y, the row below, the row above.
};

template <class Row>
constexpr std::int64_t chip_bytes(const lattice::Lattice& lattice, int threads) {
  return stretch * sizeof(Visit<Row>) + std::int64_t{threads} * lattice.ly * sizeof(Row) +
         lattice.levels() * (muca::flip_kinds + 1) * sizeof(std::uint32_t);
}

__device__ inline int count_bits(std::uint32_t row) {
  return __popc(row);
}
__device__ inline int count_bits(std::uint64_t row) {
  return __popcll(row);
}

// The shift takes its amount from the low bits by itself.
template <class Row>
__device__ Row bit_at(std::uint32_t place) {
  return sizeof(Row) == 4 ? __funnelshift_l(0, 1, place) : Row{1} << place % 64;
}

template <class T>
__device__ T& at_offset(unsigned bytes) {
  return *reinterpret_cast<T*>(shared_memory() + bytes);
}

template <class Row>
class ChipWalker {
 public:
  __device__ explicit ChipWalker(const Job& job)
      : job_(job),
        self_(job),
        size_(job.lattice.lx),
        visits_(reinterpret_cast<Visit<Row>*>(shared_memory())),
        rows_(reinterpret_cast<Row*>(visits_ + stretch) + threadIdx.x),
        thresholds_(reinterpret_cast<std::uint32_t*>(rows_ - threadIdx.x + size_ * blockDim.x)),
        histogram_(thresholds_ + job.lattice.levels() * muca::flip_kinds) {
    for (int i = threadIdx.x; i < job.lattice.levels() * muca::flip_kinds; i += blockDim.x)
      thresholds_[i] = job.thresholds[i];
    for (int i = threadIdx.x; i < job.lattice.levels(); i += blockDim.x) histogram_[i] = 0;
    if (!self_.exists) return;

    const Row* packed = reinterpret_cast<const Row*>(self_.packed);
    int unsatisfied = 0;
    for (int y = 0; y < size_; ++y) {
      const Row row = rows_[y * blockDim.x] = packed[y];
      unsatisfied += count_bits(row ^ (row >> 1 | (row & 1) << (size_ - 1))) +
                     count_bits(row ^ packed[y == 0 ? size_ - 1 : y - 1]);
    }
    level_offset_ = reinterpret_cast<char*>(thresholds_ + unsatisfied / 2) - shared_memory();
  }

  template <bool Measured>
  __device__ void make_updates(std::uint64_t draw, std::int64_t count) {
    for (std::int64_t done = 1; count > 0; count -= stretch, draw += stretch / 4, ++done) {
      const int updates = min(count, std::int64_t{stretch});
      plan_visits(draw, updates);
      __syncthreads();
      if (self_.exists) walk<Measured>(draw, updates);
      __syncthreads();
      if (Measured && (done % stretches_per_flush == 0 || count <= stretch)) flush_histogram();
    }
  }

  __device__ void store() const {
    if (!self_.exists) return;
    for (int y = 0; y < size_; ++y) reinterpret_cast<Row*>(self_.packed)[y] = rows_[y * blockDim.x];
  }

 private:
  __device__ void plan_visits(std::uint64_t draw, int updates) const {
    for (int i = threadIdx.x; 4 * i < updates; i += blockDim.x) {
      const Draw words = job_.stream.sites(draw + i);
#pragma unroll
      for (int t = 0; t < 4; ++t) {
        const unsigned site = Stream::site_of(words[t], size_ * size_);
        const auto before = [&](unsigned at) { return at == 0 ? size_ - 1 : at - 1; };
        const auto after = [&](unsigned at) { return at + 1 == size_ ? 0 : at + 1; };
        const unsigned x = site % size_;
        const unsigned y = site / size_;
        visits_[4 * i + t] = {Row{1} << before(x) | Row{1} << x | Row{1} << after(x),
                              x | y << 8 | before(y) << 16 | after(y) << 24};
      }
    }
  }

  template <bool Measured>
  __device__ void walk(std::uint64_t draw, int updates) {
    struct alignas(16) Four {
      std::array<Visit<Row>, 4> visits;
    };
    const auto* fours = reinterpret_cast<const Four*>(visits_);
    const int whole = updates / 4;
#pragma unroll 2
    for (int i = 0; i < whole; ++i) {
      const Four four = fours[i];
      const Draw words = job_.stream.acceptances(generator_, draw + i);
#pragma unroll
      for (int t = 0; t < 4; ++t) update<Measured>(four.visits[t], words[t]);
    }
    if (updates % 4 == 0) return;
    const Draw words = job_.stream.acceptances(generator_, draw + whole);
#pragma unroll
    for (int t = 0; t < 3; ++t) {
      if (t < updates % 4) update<Measured>(visits_[4 * whole + t], words[t]);
    }
  }

  template <bool Measured>
  __device__ void update(const Visit<Row>& visit, std::uint32_t word) {
    // A dot product picks a byte, scales it and adds, all in one instruction.
    const unsigned pitch = blockDim.x * sizeof(Row);
    const unsigned own = reinterpret_cast<char*>(rows_) - shared_memory();
    Row& middle = at_offset<Row>(__dp2a_lo(pitch << 16, visit.place, own));
    const Row below = at_offset<Row>(__dp2a_hi(pitch, visit.place, own));
    const Row above = at_offset<Row>(__dp2a_hi(pitch << 16, visit.place, own));

    const Row row = middle;
    const Row bit = bit_at<Row>(visit.place);
    // The spin below takes the site's own place, so one count covers three neighbours.
    const Row three = (row & ~bit) | (below & bit);
    int unsatisfied = count_bits(((row & bit) != 0 ? ~three : three) & visit.trio);
    if (((row ^ above) & bit) != 0) ++unsatisfied;
    if (word <= at_offset<std::uint32_t>(level_offset_ + unsatisfied * table_pitch_)) {
      middle = row ^ bit;
      level_offset_ += (2 - unsatisfied) * entry_bytes;
    }
    if (Measured)
      atomicAdd(&at_offset<std::uint32_t>(level_offset_ + muca::flip_kinds * table_pitch_), 1);
  }

  __device__ void flush_histogram() const {
    for (int i = threadIdx.x; i < job_.lattice.levels(); i += blockDim.x) {
      if (histogram_[i] != 0) atomicAdd(self_.histogram + i, Count{histogram_[i]});
      histogram_[i] = 0;
    }
  }

  const Job& job_;
  Walker self_;
  Philox generator_ = job_.stream.generator_of(self_.id);
  unsigned size_;
  Visit<Row>* visits_;
  Row* rows_;  // This walker's, a block's width apart, so that a warp's lie in different banks.
  std::uint32_t* thresholds_;
  std::uint32_t* histogram_;
  // The histogram is one more row of the table, and a walker's level is its place in the first.
  static constexpr int entry_bytes = sizeof(std::uint32_t);
  int table_pitch_ = job_.lattice.levels() * entry_bytes;
  int level_offset_ = 0;
};

template <class Row>
__global__ void __launch_bounds__(max_threads) walk_on_chip(const __grid_constant__ Job job) {
  ChipWalker<Row> walker(job);
  walker.template make_updates<false>(1, job.thermalising);
  walker.template make_updates<true>(job.first_measured_draw(), job.measured);
  walker.store();
}

}  // namespace reprise::gpu::muca_kernels
