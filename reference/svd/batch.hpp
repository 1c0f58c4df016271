// A batch of singular value decompositions A = U diag(s) V^H, in economy size.
#pragma once

#include <algorithm>
#include <cstdint>

#include "reference/support/scalar.hpp"

namespace reprise::svd {

inline constexpr int max_short_side = 1024;
inline constexpr int max_long_side = 1 << 20;

struct Shape {
  std::int64_t batch = 1;
  int rows = 0;
  int columns = 0;

  constexpr int values() const { return std::min(rows, columns); }
};

// Strides count elements, so any layout, transpose or sub-matrix can be described.
template <class T>
struct Matrices {
  T* data = nullptr;
  std::int64_t matrix_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;

  constexpr T& operator()(std::int64_t matrix, int row, int column) const {
    return data[matrix * matrix_stride + row * row_stride + column * column_stride];
  }
};

template <class T>
constexpr Matrices<T> row_major(T* data, int rows, int columns) {
  return {data, std::int64_t{rows} * columns, columns, 1};
}

template <class T>
constexpr Matrices<T> column_major(T* data, int rows, int columns) {
  return {data, std::int64_t{rows} * columns, 1, rows};
}

// What `sweeps` holds for a matrix that has no result.
enum Fault : std::int32_t { not_converged = -1, not_finite = -2, overflow = -3 };

// With k = shape.values(), U is rows x k and V is columns x k.
template <class T>
struct Batch {
  Shape shape;
  Matrices<const T> a;
  // For a ragged batch: each matrix's rows and columns, in turn, at most those of `shape`. Nothing
  // outside them is read, and the outputs are zero there.
  const std::int32_t* sizes = nullptr;
  Real<T>* s = nullptr;  // batch x k, each row in descending order.
  Matrices<T> u;         // Either may be left null, which saves its work.
  Matrices<T> v;
  std::int32_t* sweeps = nullptr;  // For each matrix: how many it took, or a Fault.

  // On the host only.
  Shape shape_of(std::int64_t matrix) const {
    if (sizes == nullptr) return {1, shape.rows, shape.columns};
    return {1, sizes[2 * matrix], sizes[2 * matrix + 1]};
  }
};

// The squares of a graded matrix's small values may underflow, so it is done again in FP64 with the
// whole range of exponents. It is graded if a value came out as zero, and a row or a column that
// is not zero lies wholly under this share of the largest element.
template <class T>
inline constexpr double graded_below = sizeof(Real<T>) == 4 ? 0x1p-16 : 0x1p-100;

struct Options {
  int max_sweeps = 100;
  // For callers that truncate anyway: singular values below about cutoff * s_1 may come back as
  // zero, with arbitrary vectors. Only the tuned GPU version makes use of it.
  double cutoff = 0;
  // Otherwise the tuned GPU version does not do a graded matrix again.
  bool keeps_tiny_values = true;
};

}  // namespace reprise::svd
