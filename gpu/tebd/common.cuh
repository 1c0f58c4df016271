// What the chain and the square lattice have in common.
#pragma once

#include "gpu/support/complex.cuh"
#include "gpu/support/kernel.cuh"
#include "gpu/svd/svd.hpp"
#include "gpu/tebd/tebd.hpp"

namespace reprise::gpu::tebd_kernels {

inline constexpr int threads = 256;

// Calls out(i, j, sum over k of a(i, k) b(k, j)), with a 2 x 2 tile for each thread of the block.
// The matrices are small enough to be served by L1. Ends with a barrier.
template <class A, class B, class Out>
__device__ void product(int rows, int columns, int terms, const A& a, const B& b, const Out& out) {
  using T = decltype(a(0, 0));
  const int half_rows = (rows + 1) / 2;
  const int half_columns = (columns + 1) / 2;
  for (int tile = threadIdx.x; tile < half_rows * half_columns; tile += blockDim.x) {
    const int i[2] = {tile / half_columns, min(tile / half_columns + half_rows, rows - 1)};
    const int j[2] = {tile % half_columns, min(tile % half_columns + half_columns, columns - 1)};
    T sums[4] = {};
#pragma unroll 4
    for (int k = 0; k < terms; ++k) {
#pragma unroll
      for (int n = 0; n < 4; ++n) sums[n] = multiply_add(a(i[n / 2], k), b(k, j[n % 2]), sums[n]);
    }
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const bool inside = i[0] + n / 2 * half_rows < rows && j[0] + n % 2 * half_columns < columns;
      if (inside) out(i[n / 2], j[n % 2], sums[n]);
    }
  }
  __syncthreads();
}

// Where a bond's singular values are cut.
struct Cut {
  __device__ Cut(const double* s, int count, int chi, double cutoff) {
    double kept_weight = 0;
    double dropped_weight = 0;
    for (int i = 0; i < count; ++i) {
      const bool stays = i < chi && s[i] > cutoff * s[0];
      kept += stays ? 1 : 0;
      (stays ? kept_weight : dropped_weight) += s[i] * s[i];
    }
    kept = max(kept, 1);
    inverse_norm = 1 / sqrt(kept_weight);
    dropped = dropped_weight / (kept_weight + dropped_weight);
    ambiguous = kept < count && s[kept - 1] - s[kept] < tebd::ambiguous_relative_gap * s[kept - 1];
  }

  // Writes the bond's new weights and its loss.
  __device__ void record(const double* s, bool solved, int chi, double* weights,
                         tebd::Loss& loss) const {
    for (int i = threadIdx.x; i < chi; i += blockDim.x)
      weights[i] = i < kept ? s[i] * inverse_norm : 0;
    if (threadIdx.x != 0) return;
    loss.discarded += solved ? dropped : NAN;
    loss.ambiguous += ambiguous ? dropped : 0;
  }

  int kept = 0;
  double inverse_norm;
  double dropped;
  bool ambiguous;
};

// Row-major matrices with room for their decompositions. T is a device type.
template <class T>
struct Decompositions {
  using Host = std::conditional_t<is_complex_v<T>, std::complex<double>, double>;

  Decompositions(const svd::Shape& shape, Arena& arena)
      : shape(shape),
        a(svd::row_major(arena.take<T>(shape.batch * shape.rows * shape.columns), shape.rows,
                         shape.columns)),
        u(svd::row_major(arena.take<T>(shape.batch * shape.rows * shape.values()), shape.rows,
                         shape.values())),
        v(svd::row_major(arena.take<T>(shape.batch * shape.columns * shape.values()), shape.columns,
                         shape.values())),
        s(arena.take<double>(shape.batch * shape.values())),
        sweeps(arena.take<std::int32_t>(shape.batch)) {}

  std::int64_t scratch_bytes(SvdChoice choice) const {
    return choice ? paper_svd_scratch_bytes<Host>(shape, *choice) : svd_scratch_bytes<Host>(shape);
  }

  svd::Batch<Host> first(std::int64_t count) const {
    const auto on_host = [&](const svd::Matrices<T>& m) {
      return svd::Matrices<Host>{reinterpret_cast<Host*>(m.data), m.matrix_stride, m.row_stride, 1};
    };
    return {.shape = {count, shape.rows, shape.columns},
            .a = svd::row_major<const Host>(on_host(a).data, shape.rows, shape.columns),
            .s = s,
            .u = on_host(u),
            .v = on_host(v),
            .sweeps = sweeps};
  }

  __device__ const double* values(std::int64_t matrix) const { return s + matrix * shape.values(); }

  svd::Shape shape;
  svd::Matrices<T> a;
  svd::Matrices<T> u;
  svd::Matrices<T> v;
  double* s;
  std::int32_t* sweeps;
};

template <class T>
void decompose(const svd::Batch<T>& batch, svd::Options options, SvdChoice choice, void* scratch,
               cudaStream_t stream) {
  options.keeps_tiny_values = false;  // They are far below any cutoff.
  choice ? paper_svd(batch, options, *choice, scratch, stream)
         : batched_svd(batch, options, scratch, stream);
}

}  // namespace reprise::gpu::tebd_kernels
