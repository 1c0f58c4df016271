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
template <class T, class Left = Matrix<T>, class Right = Matrix<T>>
void store(const Batch<T>& batch, std::int64_t matrix, const Left& u, const Vector<Real<T>>& s,
           const Right& v) {
  const int k = batch.shape.values();
  Eigen::Map<Vector<Real<T>>>(batch.s + matrix * k, k).setZero().head(s.size()) = s;
  const auto put = [&](const Matrices<T>& out, int rows, const auto& vectors) {
    if (out.data == nullptr) return;
    if (vectors.size() < std::int64_t{rows} * k) view(out, matrix, rows, k).setZero();
    for (int i = 0; i < vectors.rows(); ++i) {
      for (int j = 0; j < vectors.cols(); ++j) out(matrix, i, j) = vectors(i, j);
    }
  };
  put(batch.u, batch.shape.rows, u);
  put(batch.v, batch.shape.columns, v);
}

// Row by row, which is the order in which a batch usually lies.
template <class Dense, class T>
Dense load(const Matrices<T>& matrices, std::int64_t matrix, int rows, int columns) {
  Dense dense(rows, columns);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) dense(i, j) = matrices(matrix, i, j);
  }
  return dense;
}

template <class T>
bool wants_vectors(const Batch<T>& batch) {
  return batch.u.data != nullptr || batch.v.data != nullptr;
}

}  // namespace reprise::svd
