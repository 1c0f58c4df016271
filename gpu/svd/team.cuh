// The threads that work on one matrix, and where that matrix lies.
//
// A team is a block; or, for a small matrix, part of a warp, whose teams then go in lockstep. It
// is divided into groups of lanes that take a column each. The last columns, which a QR
// factorisation touches most, lie in shared memory, and any that do not fit spill to global memory.
#pragma once

#include <algorithm>
#include <bit>

#include "gpu/support/complex.cuh"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"
#include "gpu/svd/job.cuh"

namespace reprise::gpu::jacobi {

inline constexpr int max_team_threads = 1024;

template <class T>
struct TeamLayout {
  TeamLayout(int rows, int columns, int rows_per_lane = 16) : rows(rows), columns(columns) {
    lanes = std::min<int>(std::bit_ceil<unsigned>(ceil_div(rows, rows_per_lane)), warp_size);
    threads = std::min<int>(lanes * std::bit_ceil<unsigned>(columns), max_team_threads);
    // Neighbouring groups, and threads that walk along a row, then fall on different banks.
    const int unit = lanes * sizeof(T) < 128 ? lanes : 1;
    pitch = (ceil_div(rows, unit) | 1) * unit;
    const std::int64_t column_bytes = std::int64_t{pitch} * sizeof(T);
    const std::int64_t notes_bytes = ceil_div(columns * (sizeof(Real<T>) + 4) + 4, 16) * 16;
    const auto kept =
        std::min<std::int64_t>(columns, (max_shared_bytes() - notes_bytes) / column_bytes);
    spilled = columns - kept;
    matrix_offset = notes_bytes;
    bytes = notes_bytes + ceil_div(kept * column_bytes, 16) * 16;
  }

  std::int64_t spill_elements(std::int64_t batch) const { return batch * spilled * pitch; }

  Grid grid(std::int64_t batch) const {
    const int teams = std::max(1, warp_size / threads);
    return {ceil_div(batch, teams), threads * teams, std::int64_t{bytes} * teams};
  }

  int rows;
  int columns;
  int lanes;
  int threads;
  int pitch;
  int spilled;
  int matrix_offset;
  int bytes;
  T* spill = nullptr;
};

// Without `Spills`, the compiler knows that every column is in shared memory.
template <class T, bool Spills>
class Team {
 public:
  __device__ explicit Team(const TeamLayout<T>& layout)
      : threads(layout.threads),
        lanes(layout.lanes),
        member(threadIdx.x % threads),
        lane(member % lanes),
        group(member / lanes),
        groups(threads / lanes),
        first_group_of_warp((member & -warp_size) / lanes),
        matrix(std::int64_t{blockIdx.x} * (blockDim.x / threads) + threadIdx.x / threads),
        pitch_(layout.pitch),
        spilled_(layout.spilled),
        spill_(layout.spill + matrix * spilled_ * pitch_) {
    char* memory = shared_memory() + threadIdx.x / threads * layout.bytes;
    norms = reinterpret_cast<Real<T>*>(memory);
    order = reinterpret_cast<int*>(norms + layout.columns);
    largest_ = reinterpret_cast<unsigned*>(order + layout.columns);
    kept_ = reinterpret_cast<T*>(memory + layout.matrix_offset);
  }

  __device__ bool alone() const { return threads >= warp_size; }

  // The size to loop over. Teams in lockstep pad their matrices with zeros to a common one.
  __device__ Size extent(Size own, Size common) const { return alone() ? own : common; }

  __device__ T* column(int j) const {
    if constexpr (!Spills) return kept_ + j * pitch_;
    return j < spilled_ ? spill_ + std::int64_t{j} * pitch_ : kept_ + (j - spilled_) * pitch_;
  }

  // Calls body(row, column) once for each element, with neighbouring threads along one or the
  // other.
  template <class Body>
  __device__ void for_each(Size size, bool along_rows, const Body& body) const {
    const int fast_count = along_rows ? size.columns : size.rows;
    const int slow_count = along_rows ? size.rows : size.columns;
    const int shift = 32 - __clz(min(threads, max(fast_count, 1)) - 1);
    for (int fast = member & ((1 << shift) - 1); fast < fast_count; fast += 1 << shift) {
#pragma unroll 4
      for (int slow = member >> shift; slow < slow_count; slow += threads >> shift) {
        body(along_rows ? slow : fast, along_rows ? fast : slow);
      }
    }
  }

  // Calls body(j, present) for columns first to end - 1, a group each. Whole warps take part, so
  // that the body can shuffle; a group past the end gets the last column and `false`.
  template <class Body>
  __device__ void for_each_column(int first, int end, const Body& body) const {
    for (; first + first_group_of_warp < end; first += groups) {
      body(min(first + group, end - 1), first + group < end);
    }
  }

  // The largest over the team's part of this warp.
  __device__ unsigned warp_max(unsigned value) const {
    for (int mask = min(threads, warp_size) / 2; mask > 0; mask /= 2) {
      value = max(value, exchange(value, mask));
    }
    return value;
  }

  // The largest over the team. It holds a barrier, and may be called once.
  __device__ unsigned team_max(unsigned value) const {
    if (member == 0) *largest_ = 0;
    __syncthreads();
    value = warp_max(value);
    if (member % warp_size == 0) atomicMax(largest_, value);
    __syncthreads();
    return *largest_;
  }

  // Sets norms[j] to the squared norm of column_at(j). Ends with a barrier.
  template <class ColumnAt>
  __device__ void measure(Size size, const ColumnAt& column_at) const {
    for_each_column(0, size.columns, [&](int j, bool present) {
      const T* values = column_at(j);
      Real<T> total = 0;
#pragma unroll 4
      for (int i = lane; i < size.rows; i += lanes) total = add_square(values[i], total);
      total = group_sum(total, lanes);
      if (present && lane == 0) norms[j] = total;
    });
    __syncthreads();
  }
  __device__ void measure(Size size) const {
    measure(size, [this](int j) { return column(j); });
  }

  // Writes the matrix to `out`, as zero outside `own`.
  __device__ void store(const svd::Matrices<T>& out, Size whole, Size own) const {
    for_each(whole, out.column_stride < out.row_stride, [&](int i, int j) {
      out(matrix, i, j) = i < own.rows && j < own.columns ? column(j)[i] : T{};
    });
  }

  const int threads;
  const int lanes;
  const int member;
  const int lane;
  const int group;
  const int groups;
  const int first_group_of_warp;
  const std::int64_t matrix;  // May be past the end of the batch, in the last warp.
  Real<T>* norms;             // Squared, one for each column.
  int* order;

 private:
  int pitch_;
  int spilled_;
  T* spill_;
  T* kept_;
  unsigned* largest_;
};

// Copies the team's matrix in, padded with zeros to `size` and scaled. A matrix that is not finite
// becomes zero. Ends with a barrier.
template <class T, bool Spills>
__device__ Progress load_scaled(const Team<T, Spills>& team, const Job<T>& job, Size size) {
  const Size own = job.size(team.matrix);
  const bool along_rows = job.a.column_stride < job.a.row_stride;
  unsigned largest = 0;
  team.for_each(size, along_rows, [&](int i, int j) {
    const T value = i < own.rows && j < own.columns ? job.element(team.matrix, i, j) : T{};
    largest = max(largest, magnitude_bits(value));
    team.column(j)[i] = value;
  });
  const Progress progress = start_progress<T>(team.team_max(largest), own);
  const PowerOfTwo<Real<T>> scale(progress.exponent);
  team.for_each(size, false, [&](int i, int j) {
    T& value = team.column(j)[i];
    value = progress.finite ? scale.times(value) : T{};
  });
  __syncthreads();
  return progress;
}

}  // namespace reprise::gpu::jacobi
