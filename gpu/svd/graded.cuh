// Graded matrices, whose small values underflow in the tuned kernels: see svd::graded_below. They
// are rare, so a block does one again by plain Jacobi sweeps, in FP64 and in global memory.
#pragma once

#include "gpu/support/early_launch.cuh"
#include "gpu/svd/rotation.cuh"

namespace reprise::gpu::svd_kernels {

inline constexpr int graded_threads = 256;
inline constexpr int graded_warps = graded_threads / warp_size;

template <class T>
using InDouble = std::conditional_t<is_complex_v<T>, Complex<double>, double>;

template <class To, class From>
__device__ To converted(From value) {
  if constexpr (is_complex_v<From>) {
    return {static_cast<Real<To>>(value.re), static_cast<Real<To>>(value.im)};
  } else {
    return static_cast<To>(value);
  }
}

// Each block has a copy of A with V below it, and the columns' norms.
template <class T>
struct GradedSpace {
  GradedSpace(const svd::Shape& shape, Arena& arena)
      : elements((std::int64_t{std::max(shape.rows, shape.columns)} + shape.values()) *
                 shape.values()),
        blocks(
            std::clamp<std::int64_t>(shape.batch / 8, std::min<std::int64_t>(shape.batch, 1), 128)),
        columns(arena.take<InDouble<T>>(blocks * elements)),
        norms(arena.take<double>(blocks * shape.values())) {}

  std::int64_t elements;
  std::int64_t blocks;
  InDouble<T>* columns;
  double* norms;
};

template <class T>
class GradedMatrix {
 public:
  using D = InDouble<T>;

  __device__ GradedMatrix(const Job<T>& job, const GradedSpace<T>& space, std::int64_t matrix)
      : job_(job),
        matrix_(matrix),
        size_(job.size(matrix)),
        // In a ragged batch a matrix may be wide, and is then factored as its adjoint.
        is_wide_(size_.rows < size_.columns),
        rows_(max(size_.rows, size_.columns)),
        count_(size_.values()),
        columns_(space.columns + blockIdx.x * space.elements),
        norms_(space.norms + blockIdx.x * job.columns) {}

  // Returns whether it is graded.
  __device__ bool load() {
    __shared__ unsigned largest_bits;
    if (threadIdx.x == 0) largest_bits = 0;
    __syncthreads();
    unsigned bits = 0;
    for_each(rows_, [&](int i, int j) {
      column(j)[i] = converted<D>(is_wide_ ? conjugate(job_.element(matrix_, j, i))
                                           : job_.element(matrix_, i, j));
      bits = max(bits, magnitude_bits(column(j)[i]));
    });
    atomicMax(&largest_bits, bits);
    __syncthreads();
    exponent_ = top_exponent - (static_cast<int>(largest_bits >> 20) - 1023);

    const PowerOfTwo<double> scale(exponent_);
    for_each(rows_, [&](int i, int j) { column(j)[i] = scale.times(column(j)[i]); });
    for_each(count_, [&](int i, int j) { column(j)[rows_ + i] = from_real<D>(i == j ? 1 : 0); });
    __syncthreads();

    const double tiny = scalbn(svd::graded_below<T>, top_exponent);
    bool has_tiny = false;
    for (int line = threadIdx.x; line < rows_ + count_; line += graded_threads) {
      const bool is_row = line < rows_;
      double largest = 0;
      for (int n = 0; n < (is_row ? count_ : rows_) && largest < tiny * tiny; ++n)
        largest = max(largest, squared(is_row ? column(n)[line] : column(line - rows_)[n]));
      has_tiny |= largest > 0 && largest < tiny * tiny;
    }
    return __syncthreads_or(has_tiny ? 1 : 0) != 0;
  }

  __device__ void factor() {
    int sweeps = 1;
    while (sweeps <= job_.max_sweeps && sweep()) ++sweeps;
    for (int j = warp_; j < count_; j += graded_warps) {
      const double norm = real_part(inner(column(j), column(j)));
      if (lane_ == 0) norms_[j] = norm < negligible ? 0 : sqrt(norm);
    }
    __syncthreads();
    for (int j = warp_; j < count_; j += graded_warps) {
      for (int i = lane_; i < rows_; i += warp_size)
        column(j)[i] = column(j)[i] * (norms_[j] == 0 ? 0 : 1 / norms_[j]);
    }
    __syncthreads();
    for (int j = 0; j < count_ && warp_ == 0; ++j) {
      if (norms_[j] == 0) complete(j);
    }
    __syncthreads();
    store();
    if (threadIdx.x == 0)
      job_.sweeps[matrix_] = sweeps > job_.max_sweeps ? svd::not_converged : sweeps;
  }

 private:
  // Squared norms then fit FP64, from the largest down to the negligible.
  static constexpr int top_exponent = 479;
  static constexpr double negligible = 0x1p-940;

  __device__ D* column(int j) const { return columns_ + std::int64_t{j} * (rows_ + count_); }

  template <class Visit>
  __device__ void for_each(int rows, const Visit& visit) const {
    for (std::int64_t at = threadIdx.x; at < std::int64_t{rows} * count_; at += graded_threads)
      visit(static_cast<int>(at % rows), static_cast<int>(at / rows));
  }

  // By a whole warp.
  __device__ D inner(const D* x, const D* y) const {
    D sum{};
    for (int i = lane_; i < rows_; i += warp_size) sum = multiply_add(conjugate(x[i]), y[i], sum);
    return group_sum(sum, warp_size);
  }

  // Returns whether any pair was rotated.
  __device__ bool sweep() {
    const int players = count_ + count_ % 2;
    bool rotated = false;
    for (int round = 0; round + 1 < players; ++round) {
      for (int table = warp_; table < players / 2; table += graded_warps) {
        const auto [p, q] = round_robin(players, round, table);
        if (max(p, q) < count_) rotated |= rotate(column(p), column(q));
      }
      __syncthreads();
    }
    return __syncthreads_or(rotated ? 1 : 0) != 0;
  }

  // No product of two squared norms is formed, as none need fit.
  __device__ bool rotate(D* x, D* y) const {
    const double a = real_part(inner(x, x));
    const double b = real_part(inner(y, y));
    if (min(a, b) < negligible) return false;
    const D cosine = inner(x, y) * rsqrt(a) * rsqrt(b);
    const double size = sqrt(squared(cosine));
    if (size <= (4 + sqrt(rows_ / 32.0)) * unit_roundoff<double>) return false;
    const double z = (sqrt(b) * rsqrt(a) - sqrt(a) * rsqrt(b)) / (2 * size);
    const double t = copysign(1.0, z) / (fabs(z) + hypot(1.0, z));
    const double c = rsqrt(1 + t * t);
    const Rotation<D> rotation{c, cosine * (c * t / size)};
    for (int i = lane_; i < rows_ + count_; i += warp_size) rotation.apply(x[i], y[i]);
    return true;
  }

  // By one warp: a unit vector orthogonal to the other columns, from the axis that they cover
  // least.
  __device__ void complete(int j) const {
    double least = INFINITY;
    int axis = 0;
    for (int i = 0; i < min(rows_, 2 * count_); ++i) {
      double cover = 0;
      for (int other = lane_; other < count_; other += warp_size)
        cover += squared(column(other)[i]);
      cover = group_sum(cover, warp_size);
      if (cover < least) least = cover, axis = i;
    }
    __syncwarp();
    D* own = column(j);
    for (int i = lane_; i < rows_; i += warp_size) own[i] = from_real<D>(i == axis ? 1 : 0);
    for (int turn = 0; turn < 2 * count_; ++turn) {
      const D* other = column(turn % count_);
      const D part = other == own ? D{} : -inner(other, own);
      for (int i = lane_; i < rows_; i += warp_size) own[i] = multiply_add(part, other[i], own[i]);
    }
    const double scale = rsqrt(real_part(inner(own, own)));
    for (int i = lane_; i < rows_; i += warp_size) own[i] = own[i] * scale;
    __syncwarp();
  }

  __device__ void store() const {
    const PowerOfTwo<double> unscale(-exponent_);
    const auto put = [&](const svd::Matrices<T>& to, int place, const D* from, int length) {
      for (int i = lane_; i < length && to.data != nullptr; i += warp_size)
        to(matrix_, i, place) = converted<T>(from[i]);
    };
    for (int j = warp_; j < count_; j += graded_warps) {
      int place = 0;
      for (int other = 0; other < count_; ++other)
        place += norms_[other] > norms_[j] || (norms_[other] == norms_[j] && other < j) ? 1 : 0;
      if (lane_ == 0)
        job_.s[matrix_ * job_.columns + place] = static_cast<Real<T>>(unscale.times(norms_[j]));
      put(is_wide_ ? job_.right : job_.left, place, column(j), rows_);
      put(is_wide_ ? job_.left : job_.right, place, column(j) + rows_, count_);
    }
  }

  const Job<T>& job_;
  std::int64_t matrix_;
  Size size_;
  bool is_wide_;
  int rows_;
  int count_;
  D* columns_;
  double* norms_;
  int exponent_ = 0;
  int lane_ = threadIdx.x % warp_size;
  int warp_ = threadIdx.x / warp_size;
};

// Each thread looks at one matrix's least value, and the block then takes those that are zero.
template <class T>
__global__ void __launch_bounds__(graded_threads) graded_kernel(Job<T> job, GradedSpace<T> space) {
  __shared__ bool has_zero[graded_threads];
  await_earlier_kernels();
  for (std::int64_t first = blockIdx.x; first < job.batch; first += space.blocks * graded_threads) {
    const std::int64_t own = first + threadIdx.x * space.blocks;
    const int values = job.size(own).values();
    has_zero[threadIdx.x] =
        values > 0 && job.s[own * job.columns + values - 1] == 0 && job.sweeps[own] > 0;
    if (__syncthreads_or(has_zero[threadIdx.x] ? 1 : 0) == 0) continue;
    for (int i = 0; i < graded_threads; ++i) {
      if (!has_zero[i]) continue;
      GradedMatrix<T> matrix(job, space, first + i * space.blocks);
      if (matrix.load()) matrix.factor();
    }
    __syncthreads();
  }
}

}  // namespace reprise::gpu::svd_kernels
