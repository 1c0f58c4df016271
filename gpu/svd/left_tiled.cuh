// U for a matrix too large for one block's shared memory. The products of left_vectors.cuh are
// spread over the whole card instead, a tile for each block.
#pragma once

#include <limits>

#include "gpu/support/fetch.cuh"
#include "gpu/svd/left_vectors.cuh"

namespace reprise::gpu::svd_kernels {

inline constexpr int tile_height = 64;
inline constexpr int tile_width = 32;
inline constexpr int tile_depth = 32;
inline constexpr int tile_threads = tile_height * tile_width / 8;

template <class T>
struct Staged {
  T a[tile_depth][tile_height + 1];
  T b[tile_depth][tile_width + 1];
};

// One factor of a product: `lines` rows of the left one, or columns of the right one.
template <class T>
struct Factor {
  const T* data;
  std::int64_t line_stride;
  std::int64_t term_stride;
  int lines;

  // Neighbouring threads follow whichever stride is shorter.
  template <int Pitch>
  __device__ void stage(T (&to)[tile_depth][Pitch], int first_line, int first_term,
                        int terms) const {
    constexpr int count = Pitch - 1;
    const bool along_terms = term_stride < line_stride;
    int line = along_terms ? threadIdx.x / tile_depth : threadIdx.x % count;
    int term = along_terms ? threadIdx.x % tile_depth : threadIdx.x / count;
    const int line_step = along_terms ? tile_threads / tile_depth : 0;
    const int term_step = along_terms ? 0 : tile_threads / count;
    const T* from = data + (first_line + line) * line_stride + (first_term + term) * term_stride;
    const std::int64_t step = line_step * line_stride + term_step * term_stride;
#pragma unroll 1
    for (; line < count && term < tile_depth; line += line_step, term += term_step, from += step) {
      fetch(to[term][line], from, first_line + line < lines && first_term + term < terms);
    }
  }
};

// Calls out(i, j, sum) for the tile of a b at `corner`, 4 x 2 elements to a thread.
template <class T, class Out>
__device__ void tile_product(Size corner, int terms, const Factor<T>& a, bool conjugate_a,
                             const Factor<T>& b, const Out& out) {
  auto& staged = *reinterpret_cast<Staged<T>*>(shared_memory());
  const int column = threadIdx.x % (tile_width / 2);
  const int row = threadIdx.x / (tile_width / 2) * 4;
  T sums[4][2] = {};
  for (int first = 0; first < terms; first += tile_depth) {
    a.stage(staged.a, corner.rows, first, terms);
    b.stage(staged.b, corner.columns, first, terms);
    finish_fetches();
#pragma unroll 4
    for (int k = 0; k < tile_depth; ++k) {
#pragma unroll
      for (int n = 0; n < 8; ++n) {
        const T left = conjugate_a ? conjugate(staged.a[k][row + n / 2]) : staged.a[k][row + n / 2];
        T& sum = sums[n / 2][n % 2];
        sum = multiply_add(left, staged.b[k][column + n % 2 * tile_width / 2], sum);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int n = 0; n < 8; ++n) {
    out(corner.rows + row + n / 2, corner.columns + column + n % 2 * tile_width / 2,
        sums[n / 2][n % 2]);
  }
}

// From the singular values. Nothing is scaled in these products, so a matrix near underflow or
// overflow is left to the Householder kernel, as is one with a fault.
template <class T>
__device__ Mend mend_for(const Job<T>& job, std::int64_t matrix) {
  const Size own = job.size(matrix);
  const Real<T>* s = job.s + matrix * job.columns;
  const Real<T> smallest = s[max(own.values(), 1) - 1];
  constexpr Real<T> safe = std::numeric_limits<Real<T>>::min() / unit_roundoff<T>;
  if (!(smallest > safe && s[0] < 1 / safe)) return Mend::householder;
  return choose_mend<T>({own.rows, own.values()}, squared(s[0] / smallest));
}

enum class Product {
  project,  // B = A V diag(s)^-1, which is U itself if nothing needs mending.
  gram,     // C from B^H B, in the place of V.
  correct   // U = B C
};

template <class T, Product Which>
__global__ void __launch_bounds__(tile_threads, sizeof(T) == 16 ? 2 : 5)
    product_kernel(Job<T> job, T* x, T* b_storage, int tiles_down, int tiles_across) {
  const std::int64_t matrix = blockIdx.x / (tiles_down * tiles_across);
  const int tile = blockIdx.x % (tiles_down * tiles_across);
  const Size corner{tile / tiles_across * tile_height, tile % tiles_across * tile_width};
  const Mend mend = mend_for(job, matrix);
  if (mend == Mend::householder || (mend == Mend::nothing && Which != Product::project)) return;

  const Size own = job.size(matrix);
  const int k = own.values();
  const svd::Matrices<T> square = svd::row_major(x, job.columns, job.columns);
  const svd::Matrices<T> b = svd::row_major(b_storage, job.rows, job.columns);
  const Factor<T> square_columns{&square(matrix, 0, 0), 1, job.columns, k};

  if constexpr (Which == Product::project) {
    const svd::Matrices<T> to = mend == Mend::nothing ? job.left : b;
    // The reciprocals of this thread's two columns.
    const Real<T>* s = job.s + matrix * job.columns;
    const int near = corner.columns + threadIdx.x % (tile_width / 2);
    const Real<T> near_inverse = 1 / s[min(near, k - 1)];
    const Real<T> far_inverse = 1 / s[min(near + tile_width / 2, k - 1)];
    const Factor<T> a_rows{&job.a(matrix, 0, 0), job.a.row_stride, job.a.column_stride, own.rows};
    tile_product(corner, own.columns, a_rows, job.adjoint, square_columns,
                 [&](int i, int j, T sum) {
                   if (i < job.rows && j < job.columns)
                     to(matrix, i, j) = sum * (j == near ? near_inverse : far_inverse);
                 });
  } else if constexpr (Which == Product::gram) {
    const Factor<T> b_columns{&b(matrix, 0, 0), 1, job.columns, k};
    tile_product(corner, own.rows, b_columns, true, b_columns, [&](int i, int j, T dot) {
      if (i >= k || j >= k) return;
      square(matrix, i, j) = i < j ? -dot : from_real<T>(i == j ? (3 - real_part(dot)) / 2 : 0);
    });
  } else {
    const Factor<T> b_rows{&b(matrix, 0, 0), job.columns, 1, own.rows};
    const int terms = min(k, corner.columns + tile_width);  // C is upper triangular.
    tile_product(corner, terms, b_rows, false, square_columns, [&](int i, int j, T sum) {
      if (i < job.rows && j < job.columns) job.left(matrix, i, j) = sum;
    });
  }
}

// Writes U for every matrix but those that need Householder's method. `b` has room for all of A.
template <class T>
void queue_tiled_products(const Job<T>& job, T* x, T* b, cudaStream_t stream) {
  const auto queue = [&](auto kernel, int rows) {
    const int down = ceil_div(rows, tile_height);
    const int across = ceil_div(job.columns, tile_width);
    launch(kernel, {job.batch * down * across, tile_threads, sizeof(Staged<T>)}, stream, job, x, b,
           down, across);
  };
  queue(product_kernel<T, Product::project>, job.rows);
  queue(product_kernel<T, Product::gram>, job.columns);
  queue(product_kernel<T, Product::correct>, job.rows);
}

}  // namespace reprise::gpu::svd_kernels
