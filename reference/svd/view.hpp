#pragma once

#include "reference/support/dense.hpp"
#include "reference/svd/batch.hpp"

namespace reprise::svd {

// The top left corner of one matrix, for Eigen to read or write.
template <class T>
auto view(const Matrices<T>& matrices, std::int64_t matrix, int rows, int columns) {
  using Plain = Matrix<std::remove_const_t<T>>;
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>, 0, Stride>(
      &matrices(matrix, 0, 0), rows, columns, Stride(matrices.column_stride, matrices.row_stride));
}

// Writes one matrix's results, padded with zeros to the batch's shape.
template <class T>
void store(const Batch<T>& batch, std::int64_t matrix, const Matrix<T>& u, const Vector<Real<T>>& s,
           const Matrix<T>& v) {
  const int k = batch.shape.values();
  Eigen::Map<Vector<Real<T>>>(batch.s + matrix * k, k).setZero().head(s.size()) = s;
  const auto put = [&](const Matrices<T>& out, int rows, const Matrix<T>& vectors) {
    if (out.data == nullptr) return;
    view(out, matrix, rows, k).setZero().topLeftCorner(vectors.rows(), vectors.cols()) = vectors;
  };
  put(batch.u, batch.shape.rows, u);
  put(batch.v, batch.shape.columns, v);
}

}  // namespace reprise::svd
