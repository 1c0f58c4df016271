// A batch as the kernels see it: never wide, and scaled into a safe range.
#pragma once

#include <bit>
#include <stdexcept>
#include <utility>

#include "gpu/support/complex.cuh"
#include "reference/svd/batch.hpp"

namespace reprise::gpu::svd_kernels {

// Each matrix is scaled by a power of two until |A|_F is just under 2^30. Fourth powers of column
// norms then fit FP32, from there down to the floor below which a column counts as zero.
inline constexpr int scaled_norm_exponent = 30;
template <class T>
inline constexpr Real<T> zero_below_squared = Real<T>(sizeof(Real<T>) == 4 ? 0x1p-42 : 0x1p-440);

// What passes from one kernel to the next.
struct Progress {
  int exponent;     // The matrix was multiplied by 2^exponent.
  int rank;         // Columns past this are zero.
  int busy_sweeps;  // Sweeps so far in which a rotation mattered.
  int visits;       // Pairs of panels finished so far.
  bool finite;
};

struct Size {
  int rows;
  int columns;

  __device__ int values() const { return min(rows, columns); }
};

template <class T>
struct Job {
  std::int64_t batch;
  int rows;
  int columns;
  bool adjoint;  // `a` has had its strides swapped, and is to be conjugated as it is read.
  svd::Matrices<const T> a;
  const std::int32_t* sizes;
  Real<T>* s;
  svd::Matrices<T> left;
  svd::Matrices<T> right;
  std::int32_t* sweeps;
  int max_sweeps;
  Real<T> cutoff;
  Progress* progress;

  __device__ Size size(std::int64_t matrix) const {
    if (matrix >= batch) return {0, 0};
    if (sizes == nullptr) return {rows, columns};
    return {max(0, min(rows, sizes[2 * matrix + (adjoint ? 1 : 0)])),
            max(0, min(columns, sizes[2 * matrix + (adjoint ? 0 : 1)]))};
  }

  __device__ T element(std::int64_t matrix, int row, int column) const {
    const T value = a(matrix, row, column);
    return adjoint ? conjugate(value) : value;
  }
};

inline void validate(const svd::Shape& shape) {
  if (shape.batch < 0 || shape.values() < 1 || shape.values() > svd::max_short_side ||
      std::max(shape.rows, shape.columns) > svd::max_long_side) {
    throw std::invalid_argument("svd: the short side must be 1 to 1024, the long one at most 2^20");
  }
}

// A wide batch is factored as A^H = V diag(s) U^H.
template <class T>
Job<OnDevice<T>> make_job(const svd::Batch<T>& batch, const svd::Options& options) {
  validate(batch.shape);
  if (options.max_sweeps < 1) throw std::invalid_argument("svd: max_sweeps must be positive");
  using D = OnDevice<T>;
  const auto view = [](const svd::Matrices<T>& m) {
    return svd::Matrices<D>{reinterpret_cast<D*>(m.data), m.matrix_stride, m.row_stride,
                            m.column_stride};
  };
  const svd::Matrices<const T>& a = batch.a;
  Job<D> job{
      .batch = batch.shape.batch,
      .rows = batch.shape.rows,
      .columns = batch.shape.columns,
      .adjoint = batch.shape.rows < batch.shape.columns,
      .a = {reinterpret_cast<const D*>(a.data), a.matrix_stride, a.row_stride, a.column_stride},
      .sizes = batch.sizes,
      .s = batch.s,
      .left = view(batch.u),
      .right = view(batch.v),
      .sweeps = batch.sweeps,
      .max_sweeps = options.max_sweeps,
      .cutoff = static_cast<Real<T>>(options.cutoff),
      .progress = nullptr};
  if (job.adjoint) {
    std::swap(job.rows, job.columns);
    std::swap(job.a.row_stride, job.a.column_stride);
    std::swap(job.left, job.right);
  }
  return job;
}

// FP32's quick reciprocal square root is off by up to two units, which would build up in the norms.
__device__ inline float inverse_root(float value) {
  return __frsqrt_rn(value);
}
__device__ inline double inverse_root(double value) {
  return rsqrt(value);
}

// 2^exponent as two factors, since it may itself be out of range.
template <class R>
struct PowerOfTwo {
  __device__ explicit PowerOfTwo(int exponent)
      : first(scalbn(R{1}, exponent / 2)), second(scalbn(R{1}, exponent - exponent / 2)) {}

  template <class T>
  __device__ T times(T value) const {
    return value * first * second;
  }

  R first;
  R second;
};

// The sign, exponent and leading bits of |value|, which order as the values do. NaN is largest.
__device__ inline unsigned magnitude_bits(float value) {
  return __float_as_uint(value) & 0x7fffffffU;
}
__device__ inline unsigned magnitude_bits(double value) {
  return __double2hiint(value) & 0x7fffffffU;
}
template <class R>
__device__ unsigned magnitude_bits(Complex<R> value) {
  return max(magnitude_bits(value.re), magnitude_bits(value.im));
}

// The scaling for a matrix whose largest element has these bits.
template <class T>
__device__ Progress start_progress(unsigned largest_bits, Size size) {
  constexpr bool single = sizeof(Real<T>) == 4;
  constexpr int bias = single ? 127 : 1023;
  const int biased = static_cast<int>(largest_bits >> (single ? 23 : 20));
  // |A|_F < sqrt(2 rows columns) 2^(biased - bias + 1)
  const int headroom = (34 - __clz(size.rows * size.columns)) / 2;
  return {.exponent = scaled_norm_exponent - headroom - (biased - bias + 1),
          .rank = size.values(),
          .busy_sweeps = 0,
          .visits = 0,
          .finite = biased <= 2 * bias};
}

template <class T>
__device__ std::int32_t outcome(const Job<T>& job, const Progress& progress,
                                Real<T> largest_value) {
  if (!progress.finite) return svd::not_finite;
  if (progress.busy_sweeps >= job.max_sweeps) return svd::not_converged;
  return isfinite(largest_value) ? progress.busy_sweeps + 1 : svd::overflow;
}

}  // namespace reprise::gpu::svd_kernels
