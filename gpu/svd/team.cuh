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

namespace reprise::gpu::svd_kernels {

inline constexpr int max_team_threads = 1024;

inline constexpr int min_spilling_lanes = 8;

// A matrix that spills has long columns, and its team trades threads for registers to hold them.
constexpr int team_thread_limit(bool spills) {
  return spills ? max_team_threads / 2 : max_team_threads;
}

// How many elements of a column a lane can hold without running out of registers.
template <class T>
constexpr int held_rows(bool spills) {
  return (spills ? 32 : 8) / (sizeof(T) == 16 ? 2 : 1);
}

template <class T>
struct TeamLayout {
  TeamLayout(int rows, int columns, int rows_per_lane = 2 * held_rows<T>(false))
      : columns(columns) {
    arrange(rows, rows_per_lane, 1);
    if (spilled > 0) arrange(rows, held_rows<T>(true), min_spilling_lanes);
  }

  std::int64_t spill_elements(std::int64_t batch) const { return batch * spilled * pitch; }

  Grid grid(std::int64_t batch) const {
    const int teams = std::max(1, warp_size / threads);
    return {ceil_div(batch, teams), threads * teams, std::int64_t{bytes} * teams};
  }

  int columns;
  int lanes;
  int threads;
  int pitch;
  int spilled;
  int matrix_offset;
  int bytes;
  T* spill = nullptr;

 private:
  void arrange(int rows, int rows_per_lane, int min_lanes) {
    lanes = std::clamp<int>(std::bit_ceil<unsigned>(ceil_div(rows, rows_per_lane)), min_lanes,
                            warp_size);
    // Neighbouring groups, and threads that walk along a row, then fall on different banks.
    const int unit = lanes * sizeof(T) < 128 ? lanes : 1;
    pitch = (ceil_div(rows, unit) | 1) * unit;
    const std::int64_t column_bytes = std::int64_t{pitch} * sizeof(T);
    matrix_offset = ceil_div(columns * (sizeof(Real<T>) + 4) + 4, 16) * 16;
    const auto kept =
        std::min<std::int64_t>(columns, (max_shared_bytes() - matrix_offset) / column_bytes);
    spilled = columns - kept;
    bytes = matrix_offset + ceil_div(kept * column_bytes, 16) * 16;
    threads =
        std::min<int>(lanes * std::bit_ceil<unsigned>(columns), team_thread_limit(spilled > 0));
  }
};

// Adds up part(first, end) over runs of a lane's rows, with Kahan's compensation between the runs:
// over a long column, a plain sum would lose hundreds of units.
template <class T, class Part>
__device__ T sum_in_runs(int first, int end, int lanes, const Part& part) {
  const int run = 16 * lanes;
  T total{};
  T lost{};
  for (; first < end; first += run) {
    const T term = part(first, min(end, first + run)) + lost;
    const T next = total + term;
    lost = term + -(next + -total);
    total = next;
  }
  return total;
}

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
    copy<1>(size, along_rows, [](int, int) { return 0; }, [&](int i, int j, int) { body(i, j); });
  }

  // The same for write(row, column, read(row, column)). Reads go first, several at a time: the
  // compiler cannot move one past a write that might alias.
  template <int InFlight, class Read, class Write>
  __device__ void copy(Size size, bool along_rows, const Read& read, const Write& write) const {
    const int fast_count = along_rows ? size.columns : size.rows;
    const int slow_count = along_rows ? size.rows : size.columns;
    const int shift = 32 - __clz(min(threads, max(fast_count, 1)) - 1);
    for (int fast = member & ((1 << shift) - 1); fast < fast_count; fast += 1 << shift) {
      const int stride = threads >> shift;
      for (int first = member >> shift; first < slow_count; first += InFlight * stride) {
        decltype(read(0, 0)) values[InFlight] = {};
#pragma unroll
        for (int n = 0, slow = first; n < InFlight; ++n, slow += stride) {
          if (slow < slow_count)
            values[n] = read(along_rows ? slow : fast, along_rows ? fast : slow);
        }
#pragma unroll
        for (int n = 0, slow = first; n < InFlight; ++n, slow += stride) {
          if (slow < slow_count)
            write(along_rows ? slow : fast, along_rows ? fast : slow, values[n]);
        }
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

  // The largest over the team's part of this warp. CUDA 13.0 miscompiles __reduce_max_sync here.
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
      const auto squares = [&](int first, int end) {
        Real<T> sum = 0;
#pragma unroll 4
        for (int i = first; i < end; i += lanes) sum = add_square(values[i], sum);
        return sum;
      };
      const Real<T> total = group_sum(sum_in_runs<Real<T>>(lane, size.rows, lanes, squares), lanes);
      if (present && lane == 0) norms[j] = total;
    });
    __syncthreads();
  }
  __device__ void measure(Size size) const {
    measure(size, [this](int j) { return column(j); });
  }

  // Writes the matrix to `out`, as zero outside `own`.
  __device__ void store(const svd::Matrices<T>& out, Size whole, Size own) const {
    copy<4>(
        whole, out.column_stride < out.row_stride,
        [&](int i, int j) { return i < own.rows && j < own.columns ? column(j)[i] : T{}; },
        [&](int i, int j, T value) { out(matrix, i, j) = value; });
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
  team.template copy<Spills ? 16 : 8>(
      size, along_rows,
      [&](int i, int j) {
        return i < own.rows && j < own.columns ? job.element(team.matrix, i, j) : T{};
      },
      [&](int i, int j, T value) {
        largest = max(largest, magnitude_bits(value));
        team.column(j)[i] = value;
      });
  const Progress progress = start_progress<T>(team.team_max(largest), own);
  const PowerOfTwo<Real<T>> scale(progress.exponent);
  team.template copy<4>(
      size, false, [&](int i, int j) { return team.column(j)[i]; },
      [&](int i, int j, T value) {
        team.column(j)[i] = progress.finite ? scale.times(value) : T{};
      });
  __syncthreads();
  return progress;
}

}  // namespace reprise::gpu::svd_kernels
