// The paper's blocked step. For a pair of panels X it forms G = X^H X, runs one sweep of two-sided
// Jacobi on G while collecting the rotations in W, and then sets X <- X W.
#pragma once

#include "gpu/support/kernel.cuh"
#include "gpu/svd/rotation.cuh"

namespace reprise::gpu::svd_kernels {

inline constexpr int max_gram_side = 32;
inline constexpr int gram_threads = max_gram_side * max_gram_side / 4;
inline constexpr int gram_piece_rows = 32;

template <class T>
__device__ bool paper_rotates(const Pair<T>& pair) {
  constexpr Real<T> tolerance = 16 * unit_roundoff<T>;
  return pair.cosine_exceeds(tolerance * tolerance);
}

// Column-major matrices in global memory, each column holding A's and then V's.
template <class T>
struct Stacked {
  T* values;
  int columns;
  int length;

  __device__ T* column(std::int64_t matrix, int j) const {
    return values + (matrix * columns + j) * length;
  }
};

struct GramRound {
  int side = 0;  // Of G: two panels.
  int panels = 0;
  int sweep = 0;
  int round = 0;
  int staged_rows = 0;  // How many rows of X pass through shared memory at a time.
};

// Each thread owns a 2 x 2 tile of G, W or a piece of X W. Every method ends with a barrier.
template <class T>
class GramStep {
 public:
  static std::int64_t shared_bytes(const GramRound& at) {
    return std::int64_t{2 * at.side + at.staged_rows} * (at.side + 1) * sizeof(T) +
           at.side / 2 * sizeof(Rotation<T>);
  }

  __device__ GramStep(const Stacked<T>& stacked, std::int64_t matrix, int columns,
                      const GramRound& at, int table)
      : gram(reinterpret_cast<T*>(shared_memory())),
        rotations(gram + at.side * (at.side + 1)),
        staged_(rotations + at.side * (at.side + 1)),
        chosen_(reinterpret_cast<Rotation<T>*>(staged_ + at.staged_rows * (at.side + 1))),
        stacked_(stacked),
        matrix_(matrix),
        columns_(columns),
        match_(round_robin(at.panels, at.round, table)),
        half_(at.side / 2),
        pitch_(at.side + 1),
        staged_rows_(at.staged_rows),
        across_(threadIdx.x % half_),
        down_(threadIdx.x / half_) {}

  __device__ void form_gram(int rows) {
    T sums[2][2] = {};
    for (int top = 0; top < rows; top += staged_rows_) {
      const int count = stage(top, rows);
      // Summed a piece at a time, or a long column's rounding would pass for a cosine.
      for (int first = 0; first < count && down_ < half_; first += gram_piece_rows) {
        T piece[2][2] = {};
        for (int i = first; i < min(count, first + gram_piece_rows); ++i) {
          const T* row = staged_ + i * pitch_;
          for_tile([&](int r, int c, int p, int q) {
            piece[r][c] = multiply_add(conjugate(row[p]), row[q], piece[r][c]);
          });
        }
        for_tile([&](int r, int c, int, int) { sums[r][c] = sums[r][c] + piece[r][c]; });
      }
      __syncthreads();
    }
    for_tile([&](int r, int c, int p, int q) { gram[p * pitch_ + q] = sums[r][c]; });
    already_staged_ = rows == staged_rows_;
    __syncthreads();
  }

  // Returns whether any rotation was made.
  __device__ bool rotate_gram() {
    for_tile([&](int, int, int p, int q) { rotations[p * pitch_ + q] = from_real<T>(p == q); });
    bool rotated = false;
    for (int round = 0; round < 2 * half_ - 1; ++round) {
      const auto [p, q] = round_robin(2 * half_, round, across_);
      bool rotates = false;
      if (down_ == 0) {
        const Pair<T> pair{real_part(gram[p * pitch_ + p]), real_part(gram[q * pitch_ + q]),
                           gram[p * pitch_ + q]};
        rotates = paper_rotates(pair);
        chosen_[across_] = rotates ? rotation_for(pair) : Rotation<T>{};
      }
      if (__syncthreads_or(rotates) == 0) continue;
      rotated = true;
      if (down_ < half_) rotate_tile(round_robin(2 * half_, round, down_), {p, q});
      __syncthreads();
    }
    return rotated;
  }

  __device__ void apply_rotations() {
    for (int top = 0; top < stacked_.length; top += staged_rows_) {
      const int count = top == 0 && already_staged_ ? staged_rows_ : stage(top, stacked_.length);
      const int row_pairs = (count + 1) / 2;
      for (int n = threadIdx.x; n < row_pairs * half_; n += blockDim.x) {
        const int rows[2] = {n % row_pairs, min(n % row_pairs + row_pairs, count - 1)};
        T sums[2][2] = {};
        for (int k = 0; k < 2 * half_; ++k) {
#pragma unroll
          for (int t = 0; t < 4; ++t) {
            sums[t / 2][t % 2] = multiply_add(staged_[rows[t / 2] * pitch_ + k],
                                              rotations[k * pitch_ + n / row_pairs + t % 2 * half_],
                                              sums[t / 2][t % 2]);
          }
        }
#pragma unroll
        for (int t = 0; t < 4; ++t) {
          T* to = column(n / row_pairs + t % 2 * half_);
          if (to != nullptr) to[top + rows[t / 2]] = sums[t / 2][t % 2];
        }
      }
      __syncthreads();
    }
  }

  __device__ void load(T* square, const T* from) const {
    for_tile([&](int, int, int p, int q) { square[p * pitch_ + q] = from[p * 2 * half_ + q]; });
    __syncthreads();
  }
  __device__ void store(const T* square, T* to) const {
    for_tile([&](int, int, int p, int q) { to[p * 2 * half_ + q] = square[p * pitch_ + q]; });
    __syncthreads();
  }

  T* const gram;
  T* const rotations;

 private:
  // Calls body(r, c, row, column) for the four elements of this thread's tile.
  template <class Body>
  __device__ void for_tile(const Body& body) const {
    if (down_ >= half_) return;
#pragma unroll
    for (int t = 0; t < 4; ++t) body(t / 2, t % 2, down_ + t / 2 * half_, across_ + t % 2 * half_);
  }

  // Null for the zero columns that pad the last panels.
  __device__ T* column(int j) const {
    const int from = (j < half_ ? match_.first : match_.second - 1) * half_ + j;
    return from < columns_ ? stacked_.column(matrix_, from) : nullptr;
  }

  // Copies in the rows from `top`, and returns how many.
  __device__ int stage(int top, int end) {
    const int count = min(staged_rows_, end - top);
    for (int n = threadIdx.x; n < count * 2 * half_; n += blockDim.x) {
      const T* from = column(n / count);
      staged_[n % count * pitch_ + n / count] = from != nullptr ? from[top + n % count] : T{};
    }
    __syncthreads();
    return count;
  }

  // G <- R^H G R and W <- W R, on the four elements where two pairs cross.
  __device__ void rotate_tile(Match rows, Match columns) {
    const Rotation<T> right = chosen_[across_];
    const Rotation<T> left{chosen_[down_].c, conjugate(chosen_[down_].s)};
    T tile[2][2];
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      const int row = (r == 0 ? rows.first : rows.second) * pitch_;
      tile[r][0] = gram[row + columns.first];
      tile[r][1] = gram[row + columns.second];
      right.apply(tile[r][0], tile[r][1]);
      right.apply(rotations[row + columns.first], rotations[row + columns.second]);
    }
#pragma unroll
    for (int c = 0; c < 2; ++c) {
      left.apply(tile[0][c], tile[1][c]);
      const int column = c == 0 ? columns.first : columns.second;
      gram[rows.first * pitch_ + column] = tile[0][c];
      gram[rows.second * pitch_ + column] = tile[1][c];
    }
  }

  T* staged_;
  Rotation<T>* chosen_;
  Stacked<T> stacked_;
  std::int64_t matrix_;
  int columns_;
  Match match_;
  int half_;
  int pitch_;
  int staged_rows_;
  int across_;
  int down_;
  bool already_staged_ = false;
};

}  // namespace reprise::gpu::svd_kernels
