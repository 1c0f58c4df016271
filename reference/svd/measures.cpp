#include "reference/svd/measures.hpp"

#include <cmath>

#include "reference/support/lapack.hpp"
#include "reference/svd/view.hpp"

namespace reprise::svd {
namespace {

template <class T>
using Wide = std::conditional_t<is_complex_v<T>, std::complex<double>, double>;

template <class W>
double one_norm(const Matrix<W>& matrix) {
  return matrix.cwiseAbs2().cwiseSqrt().colwise().sum().template maxCoeff<Eigen::PropagateNaN>();
}

// Takes the largest value near 1, so that nothing overflows or underflows.
double rescaling(double largest) {
  return largest > 0 ? std::ldexp(1.0, std::min(-std::ilogb(largest), 1000)) : 1;
}

template <class W>
double orthogonality(const Matrix<W>& q) {
  Matrix<W> defect = Matrix<W>::Identity(q.cols(), q.cols());
  defect.noalias() -= q.adjoint() * q;
  return one_norm(defect) / static_cast<double>(q.rows());
}

template <class W>
double residual(Matrix<W> a, const Matrix<W>& u, const Vector<double>& s, const Matrix<W>& v) {
  const double scale = rescaling(a.cwiseAbs().maxCoeff());
  a *= scale;
  const double size = one_norm(a);
  const Matrix<W> scaled_u = u * (s * scale).asDiagonal();
  a.noalias() -= scaled_u * v.adjoint();
  const double error = one_norm(a);
  return error == 0 ? 0 : error / (static_cast<double>(a.cols()) * size);
}

template <class T>
Matrix<Wide<std::remove_const_t<T>>> widened(const Matrices<T>& matrices, std::int64_t matrix,
                                             int rows, int columns) {
  return view(matrices, matrix, rows, columns).template cast<Wide<std::remove_const_t<T>>>();
}

}  // namespace

template <class T>
Measures measure(const Batch<T>& batch, std::int64_t matrix) {
  const Shape own = batch.shape_of(matrix);
  const int k = own.values();
  const int padded = batch.shape.values();
  const Vector<double> s =
      Eigen::Map<const Vector<Real<T>>>(batch.s + matrix * padded, padded).template cast<double>();
  Measures found;
  found.well_formed = (s.array() >= 0).all() &&
                      std::is_sorted(s.begin(), s.end(), std::greater()) &&
                      s.tail(padded - k).isZero(0);

  const auto vectors = [&](const Matrices<T>& out, int whole, int rows, double& error) {
    Matrix<Wide<T>> corner;
    if (out.data == nullptr) return corner;
    const auto all = widened(out, matrix, whole, padded);
    found.well_formed &=
        all.bottomRows(whole - rows).isZero(0) && all.rightCols(padded - k).isZero(0);
    corner = all.topLeftCorner(rows, k);
    error = orthogonality(corner);
    return corner;
  };
  const auto u = vectors(batch.u, batch.shape.rows, own.rows, found.u_orthogonality);
  const auto v = vectors(batch.v, batch.shape.columns, own.columns, found.v_orthogonality);
  if (u.size() > 0 && v.size() > 0) {
    found.residual = residual(widened(batch.a, matrix, own.rows, own.columns), u, s.head(k), v);
  }
  return found;
}

template <class T>
std::vector<double> oracle_values(const Batch<T>& batch, std::int64_t matrix) {
  const Shape own = batch.shape_of(matrix);
  const auto s = lapack::svd(widened(batch.a, matrix, own.rows, own.columns), false).s;
  return {s.begin(), s.end()};
}

double value_error(std::span<const double> s, std::span<const double> expected) {
  const double scale = rescaling(expected.front());
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(s[i] * scale - expected[i] * scale, 2);
    size += std::pow(expected[i] * scale, 2);
  }
  return error == 0 ? 0 : std::sqrt(error / size) / static_cast<double>(expected.size());
}

#define REPRISE_INSTANTIATE(T)                              \
  template Measures measure(const Batch<T>&, std::int64_t); \
  template std::vector<double> oracle_values(const Batch<T>&, std::int64_t);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::svd
