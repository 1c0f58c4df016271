#include "reference/tebd/mps.hpp"

#include <stdexcept>

#include "reference/support/lapack.hpp"
#include "reference/tebd/truncate.hpp"

namespace reprise::reference {
namespace {

// Of the largest Schmidt value. What is below it is rounding.
constexpr double least_value = 1e-14;

// Keeps the norm of a long product in range.
template <class T>
Matrix<T> rescaled(const Matrix<T>& m) {
  const double largest = m.size() == 0 ? 0 : m.cwiseAbs().maxCoeff();
  if (largest == 0) throw std::invalid_argument("the state is zero");
  return m / largest;
}

// A tensor's first rows, as (d rows, columns) without the padding on its right.
template <class T>
Matrix<T> unpadded(const T* tensor, const tebd::ChainShape& shape, Eigen::Index rows) {
  const Eigen::Map<const RowMajorMatrix<T>> padded(tensor, shape.chi, shape.d * shape.chi);
  Matrix<T> tall(shape.d * rows, shape.chi);
  for (int s = 0; s < shape.d; ++s)
    tall.middleRows(s * rows, rows) = padded.block(0, s * shape.chi, rows, shape.chi);
  Eigen::Index columns = shape.chi;
  while (columns > 0 && (tall.col(columns - 1).array() == T{}).all()) --columns;
  return tall.leftCols(columns);
}

}  // namespace

template <class T>
Mps<T> canonical_form(const T* tensors, const tebd::ChainShape& shape) {
  const int d = shape.d;

  // From the left, R_(i-1) M_i = Q_i R_i.
  std::vector<Matrix<T>> isometries(shape.sites);
  Matrix<T> carried = Matrix<T>::Ones(1, 1);
  for (int site = 0; site < shape.sites; ++site) {
    const Eigen::Index inner = carried.cols();
    const Matrix<T> own = rescaled(unpadded(tensors + site * shape.tensor_size(), shape, inner));
    Matrix<T> tall(d * carried.rows(), own.cols());
    for (int s = 0; s < d; ++s) {
      tall.middleRows(s * carried.rows(), carried.rows()) =
          carried * Matrix<T>(own.middleRows(s * inner, inner));
    }
    isometries[site] = tall.rows() > tall.cols() ? lapack::orthonormal_basis(tall)
                                                 : Matrix<T>::Identity(tall.rows(), tall.rows());
    carried = rescaled<T>(Matrix<T>(isometries[site].adjoint()) * tall);
  }

  // From the right, Q_i (U S)_(i+1) = (U S)_i B_i.
  Mps<T> mps{{isometries.size(), std::vector<Matrix<T>>(d)},
             {isometries.size() + 1, Vector<double>::Ones(1)}};
  carried = rescaled<T>(carried.col(0));
  for (int site = shape.sites - 1; site >= 0; --site) {
    const Matrix<T> tall = isometries[site] * carried;
    const Eigen::Index rows = tall.rows() / d;
    const Eigen::Index columns = tall.cols();
    Matrix<T> wide(rows, d * columns);
    for (int s = 0; s < d; ++s)
      wide.middleCols(s * columns, columns) = tall.middleRows(s * rows, rows);
    const auto [u, values, v] = lapack::svd(wide);
    tebd::Loss rounding;
    const Eigen::Index kept = truncate(values, shape.chi, least_value, rounding);
    mps.schmidt[site] = values.head(kept).normalized();
    for (int s = 0; s < d; ++s)
      mps.sites[site][s] = v.block(s * columns, 0, columns, kept).adjoint();
    carried = u.leftCols(kept) * mps.schmidt[site].asDiagonal();
  }
  return mps;
}

template Mps<double> canonical_form(const double*, const tebd::ChainShape&);
template Mps<std::complex<double>> canonical_form(const std::complex<double>*,
                                                  const tebd::ChainShape&);

}  // namespace reprise::reference
