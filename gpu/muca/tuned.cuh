// The tuned design: the lattices, a row to a word, stay in shared memory with the thresholds and
// the histogram. All walkers visit the same site, so the block works each visit out once.
#pragma once

#include "gpu/muca/job.cuh"

namespace reprise::gpu::muca_kernels {

inline constexpr int max_threads = 1024;
// Updates between barriers.
inline constexpr int batch_size = 1024;
// A block's counts then stay under 2^32.
inline constexpr int batches_per_flush = 2048;

template <class Row>
struct alignas(2 * sizeof(Row)) Visit {
  Row site_and_sides;   // The bits of the site and of its two neighbours in the row.
  std::uint32_t place;  // From pack_place.
};

// A byte for each, so that one instruction can pick out a row and find its address.
__device__ inline std::uint32_t pack_place(unsigned x, unsigned y, unsigned below, unsigned above) {
  return x | y << 8 | below << 16 | above << 24;
}

// Each is first + pitch * a byte of the place: dp2a picks the byte, scales it and adds at once.
__device__ inline unsigned own_row_offset(std::uint32_t place, unsigned pitch, unsigned first) {
  return __dp2a_lo(pitch << 16, place, first);
}
__device__ inline unsigned row_below_offset(std::uint32_t place, unsigned pitch, unsigned first) {
  return __dp2a_hi(pitch, place, first);
}
__device__ inline unsigned row_above_offset(std::uint32_t place, unsigned pitch, unsigned first) {
  return __dp2a_hi(pitch << 16, place, first);
}

template <class Row>
constexpr std::int64_t chip_bytes(const lattice::Lattice& lattice, int threads) {
  return batch_size * sizeof(Visit<Row>) + std::int64_t{threads} * lattice.ly * sizeof(Row) +
         lattice.levels() * (muca::flip_kinds + 1) * sizeof(std::uint32_t);
}

__device__ inline int count_bits(std::uint32_t row) {
  return __popc(row);
}
__device__ inline int count_bits(std::uint64_t row) {
  return __popcll(row);
}

// 1 << x. The shift takes its amount from the low bits by itself, so x needs no masking.
template <class Row>
__device__ Row site_bit(std::uint32_t place) {
  return sizeof(Row) == 4 ? __funnelshift_l(0, 1, place) : Row{1} << place % 64;
}

// Bit x of the result is the spin at x + 1, round the periodic row.
template <class Row>
__device__ Row right_neighbours(Row row, unsigned size) {
  return row >> 1 | (row & 1) << (size - 1);
}

// Of the site's four bonds. The spin below takes the site's own bit, so that one population count
// covers it and the two sides.
template <class Row>
__device__ int unsatisfied_bonds(Row row, Row below, Row above, Row bit, Row site_and_sides) {
  const Row neighbours = (row & ~bit) | (below & bit);
  int unsatisfied = count_bits(((row & bit) != 0 ? ~neighbours : neighbours) & site_and_sides);
  if (((row ^ above) & bit) != 0) ++unsatisfied;
  return unsatisfied;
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
        rows_(reinterpret_cast<Row*>(visits_ + batch_size) + threadIdx.x),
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
      unsatisfied += count_bits(row ^ right_neighbours(row, size_)) +
                     count_bits(row ^ packed[y == 0 ? size_ - 1 : y - 1]);
    }
    level_offset_ = reinterpret_cast<char*>(thresholds_ + unsatisfied / 2) - shared_memory();
  }

  template <bool Measured>
  __device__ void make_updates(std::uint64_t draw, std::int64_t count) {
    for (std::int64_t done = 1; count > 0; count -= batch_size, draw += batch_size / 4, ++done) {
      const int updates = min(count, std::int64_t{batch_size});
      plan_visits(draw, updates);
      __syncthreads();
      if (self_.exists) walk<Measured>(draw, updates);
      __syncthreads();
      if (Measured && (done % batches_per_flush == 0 || count <= batch_size)) flush_histogram();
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
                              pack_place(x, y, before(y), after(y))};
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
    const unsigned pitch = blockDim.x * sizeof(Row);
    const unsigned own = reinterpret_cast<char*>(rows_) - shared_memory();
    Row& middle = at_offset<Row>(own_row_offset(visit.place, pitch, own));
    const Row below = at_offset<Row>(row_below_offset(visit.place, pitch, own));
    const Row above = at_offset<Row>(row_above_offset(visit.place, pitch, own));

    const Row row = middle;
    const Row bit = site_bit<Row>(visit.place);
    const int unsatisfied = unsatisfied_bonds(row, below, above, bit, visit.site_and_sides);
    // With probability min(1, W(k') / W(k)), the spin flips and k' = k + 2 - unsatisfied.
    if (word <= entry_at_level(unsatisfied)) {
      middle = row ^ bit;
      level_offset_ += (2 - unsatisfied) * entry_bytes;
    }
    if (Measured) atomicAdd(&entry_at_level(histogram_row), 1);
  }

  __device__ std::uint32_t& entry_at_level(int table_row) const {
    return at_offset<std::uint32_t>(level_offset_ + table_row * table_pitch_);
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
  // The histogram is one more row of the table of thresholds. A walker keeps its level as the
  // offset of its entry in the first row, so that each look-up is one multiply-add.
  static constexpr int histogram_row = muca::flip_kinds;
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
