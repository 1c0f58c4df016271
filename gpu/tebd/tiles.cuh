// Matrices that are too large for one block of threads: each block takes a tile of one.
#pragma once

#include "gpu/tebd/common.cuh"

namespace reprise::gpu::tebd_kernels {

// The largest of a launch's matrices.
struct Extent {
  int rows;
  int columns;
};

// Which index of a factor runs fastest in memory, so that its loads coalesce.
enum class Fastest { summed, kept };

class Tile {
 public:
  static Grid grid(std::int64_t matrices, Extent extent) {
    return {matrices * tiles_in(extent.rows) * tiles_in(extent.columns), threads};
  }

  // Of this block, in such a grid.
  __device__ explicit Tile(Extent extent)
      : matrix(blockIdx.x / tiles_in(extent.columns) / tiles_in(extent.rows)),
        row_(blockIdx.x / tiles_in(extent.columns) % tiles_in(extent.rows) * side),
        column_(blockIdx.x % tiles_in(extent.columns) * side) {}

  // Calls body(i, j) for its part of a matrix of this size.
  template <class Body>
  __device__ void for_each(Extent size, const Body& body) const {
    const int j = column_ + threadIdx.x % side;
    const int end = j < size.columns ? min(size.rows, row_ + side) : 0;
    for (int i = row_ + threadIdx.x / side; i < end; i += threads / side) body(i, j);
  }

  // Calls out(i, j, sum over k of a(i, k) b(k, j)) for its part. Each thread has 4 x 4 sums, so it
  // reads 8 numbers from shared memory for 16 multiply-adds.
  template <class A, class B, class Out>
  __device__ void product(Extent size, int terms, Fastest in_a, const A& a, Fastest in_b,
                          const B& b, const Out& out) const {
    using T = decltype(a(0, 0));
    __shared__ T of_a[depth][side + 1];
    __shared__ T of_b[depth][side + 1];
    if (row_ >= size.rows || column_ >= size.columns) return;
    const int fast = threadIdx.x % depth;
    const int slow = threadIdx.x / depth;
    T sums[held][held] = {};
    for (int first = 0; first < terms; first += depth) {
      const auto load = [&](auto& slab, Fastest fastest, int count, const auto& element) {
        const int k = fastest == Fastest::summed ? fast : slow;
#pragma unroll
        for (int n = 0; n < held; ++n) {
          const int at = n * depth + (fastest == Fastest::summed ? slow : fast);
          slab[k][at] = at < count && first + k < terms ? element(at, first + k) : T{};
        }
      };
      load(of_a, in_a, size.rows - row_, [&](int i, int k) { return a(row_ + i, k); });
      load(of_b, in_b, size.columns - column_, [&](int j, int k) { return b(k, column_ + j); });
      __syncthreads();
#pragma unroll 4
      for (int k = 0; k < depth; ++k) {
#pragma unroll
        for (int n = 0; n < held * held; ++n) {
          T& sum = sums[n / held][n % held];
          sum =
              multiply_add(of_a[k][n / held * depth + slow], of_b[k][n % held * depth + fast], sum);
        }
      }
      __syncthreads();
    }
#pragma unroll
    for (int n = 0; n < held * held; ++n) {
      const int i = row_ + n / held * depth + slow;
      const int j = column_ + n % held * depth + fast;
      if (i < size.rows && j < size.columns) out(i, j, sums[n / held][n % held]);
    }
  }

  std::int64_t matrix;

 private:
  static constexpr int side = 64;
  static constexpr int depth = 16;
  static constexpr int held = side / depth;
  static_assert(depth * depth == threads);

  static constexpr int tiles_in(int count) { return (count + side - 1) / side; }

  int row_;
  int column_;
};

}  // namespace reprise::gpu::tebd_kernels
