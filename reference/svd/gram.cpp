// A tall A is divided by Cholesky factors of its Gram matrix, until A = Q R has a Q that is well
// conditioned. That leaves the SVD of a small matrix, and one product for U.
#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "reference/support/lapack.hpp"
#include "reference/svd/lanes.hpp"
#include "reference/svd/serial.hpp"
#include "reference/svd/tall.hpp"
#include "reference/svd/view.hpp"

namespace reprise::reference {
namespace {

// Below these, the passes over the rows gain nothing.
constexpr int least_rows = 48;
constexpr int least_aspect = 2;
// U's errors grow as the condition number of the last Gram matrix, and the checks divide them by m.
constexpr int most_gram_condition = 64;
// Each lowers the condition number by about u^-1/2, so three are usually enough.
constexpr int most_divisions = 5;
// Jacobi beats LAPACK up to so many bytes in n x n elements. A Cholesky factor takes fewer sweeps.
constexpr int most_jacobi_bytes = 128 * pack_bytes;
constexpr int most_factor_bytes = 288 * pack_bytes;
// Of what is left, the reference takes the narrowest, where LAPACK's overhead counts for most.
constexpr int most_reference_columns = 5;

template <class T>
bool fits(Eigen::Index n, int bytes) {
  return n * n <= bytes / static_cast<int>(sizeof(T));
}

bool is_long(const svd::Shape& shape) {
  const int rows = std::max(shape.rows, shape.columns);
  return rows >= least_rows && rows / least_aspect >= shape.values();
}

template <class T>
void direct_svd(const svd::Batch<T>& batch, std::int64_t matrix, int jacobi_bytes) {
  const svd::Shape own = batch.shape_of(matrix);
  if (!is_long(own) && fits<T>(own.values(), jacobi_bytes) && svd::jacobi_in_lanes(batch, matrix))
    return;
  if (own.values() <= most_reference_columns) return jacobi_svd(batch, matrix);
  if (!view(batch.a, matrix, own.rows, own.columns).transpose().array().isFinite().all()) {
    batch.sweeps[matrix] = svd::not_finite;
    return;
  }
  lapack_svd(batch, matrix);
  if (!std::isfinite(batch.s[matrix * batch.shape.values()])) batch.sweeps[matrix] = svd::overflow;
}

// Whether the columns' squared norms are far from underflow, and under `most`. NaN is not.
template <class R>
bool are_under(const Vector<R>& squares, R most) {
  return (squares.array() > std::sqrt(std::numeric_limits<R>::min()) && squares.array() < most)
      .all();
}

// The upper triangular R with R^H R = G + diag(shift), if that is positive definite.
template <class T>
std::optional<Matrix<T>> cholesky(Matrix<T> gram, const Vector<Real<T>>& shift) {
  gram.diagonal().real() += shift;
  const Eigen::LLT<Eigen::Ref<Matrix<T>>> factors(gram);
  if (factors.info() != Eigen::Success) return std::nullopt;
  return factors.matrixU();
}

// C R, for an upper triangular C. An empty R stands for the identity.
template <class T>
Matrix<T> times(const Matrix<T>& c, const Matrix<T>& r) {
  return r.size() == 0 ? c : Matrix<T>(c.template triangularView<Eigen::Upper>() * r);
}

// The largest eigenvalue is estimated from below, by the power method.
template <class T>
bool seems_conditioned(const Matrix<T>& gram, Real<T> limit) {
  Eigen::Index longest = 0;
  Real<T> largest = gram.diagonal().real().maxCoeff(&longest);
  Vector<T> x = gram.col(longest) * (1 / largest);
  for (int step = 0; step < 3; ++step) x = gram * (x * (1 / (x.norm() * largest)));
  largest *= x.norm();
  return cholesky<T>(gram, Vector<Real<T>>::Constant(gram.rows(), -largest / limit)).has_value();
}

// Here and below, the result's `u` is the W of U = Q W. A^H A = V diag(s^2) V^H, and W = V / s.
template <class T>
std::optional<lapack::Svd<T>> by_eigenvectors(Matrix<T> gram, bool vectors) {
  const auto squares = lapack::diagonalise(gram, vectors);
  if (!squares) return std::nullopt;
  // Eigen's own root is approximate, and could change the order of equal values.
  lapack::Svd<T> found{.s = squares->reverse().unaryExpr([](Real<T> x) { return std::sqrt(x); })};
  if (vectors) {
    found.v = gram.rowwise().reverse();
    found.u = found.v * found.s.cwiseInverse().asDiagonal();
  }
  return found;
}

// A = Q R and Q^H Q = C^H C. With C R = X diag(s) V^H, W = C^-1 X.
template <class T>
std::optional<lapack::Svd<T>> by_factors(const Matrix<T>& gram, const Matrix<T>& r, bool vectors) {
  const auto n = static_cast<int>(gram.rows());
  const auto c = cholesky<T>(gram, Vector<Real<T>>::Zero(n));
  if (!c) return std::nullopt;
  const Matrix<T> small = times(*c, r).adjoint();  // Its columns are nearer to orthogonal.
  const int kept = vectors ? n : 0;
  lapack::Svd<T> found{Matrix<T>(kept, kept), Vector<Real<T>>(n), Matrix<T>(kept, kept)};
  std::int32_t sweeps = 0;
  direct_svd<T>({.shape = {1, n, n},
                 .a = svd::column_major(small.data(), n, n),
                 .s = found.s.data(),
                 .u = svd::column_major(vectors ? found.v.data() : nullptr, n, n),
                 .v = svd::column_major(vectors ? found.u.data() : nullptr, n, n),
                 .sweeps = &sweeps},
                0, most_factor_bytes);
  if (sweeps < 0) return std::nullopt;
  if (vectors) c->template triangularView<Eigen::Upper>().solveInPlace(found.u);
  return found;
}

// It gives up on NaN, and on a column of extreme size.
template <class T>
std::optional<lapack::Svd<T>> factor(svd::Tall<T>& q, int rows, bool vectors) {
  using R = Real<T>;
  const auto limit = static_cast<R>(std::min(rows / 2, most_gram_condition));
  Matrix<T> gram = q.gram();
  // A column of zeros is nudged like the longest, unless the reference can keep it exact.
  Vector<R> squares = gram.diagonal().real();
  if (squares.size() > most_reference_columns)
    squares = (squares.array() == 0).select(squares.maxCoeff(), squares);
  if (!are_under<R>(squares, std::sqrt(std::numeric_limits<R>::max()))) return std::nullopt;
  if (seems_conditioned(gram, limit)) {
    auto found = fits<T>(gram.rows(), most_factor_bytes) ? by_factors<T>(gram, {}, vectors)
                                                         : by_eigenvectors(gram, vectors);
    if (found && found->s[0] < std::sqrt(limit) * found->s[gram.rows() - 1]) return found;
  }
  // Above the rounding of G, so that its factor exists and Q's norm stays near 1.
  R shift = 2 * (1 + std::sqrt(static_cast<R>(gram.rows()))) * unit_roundoff<T>;
  // A change of the size of rounding gives full rank, even where columns repeat exactly.
  Vector<R> nudge = 4 * unit_roundoff<T> * squares.cwiseSqrt();
  gram.diagonal().real() += nudge.cwiseAbs2();
  Matrix<T> r;
  for (int division = 0; division < most_divisions; ++division) {
    const auto c = cholesky<T>(gram, shift * gram.diagonal().real());
    if (!c) {
      shift *= 16;
      continue;
    }
    gram = q.divide(*c, std::exchange(nudge, {}));
    // The residual of A = Q R is a few u, times the norms of both.
    if (!are_under<R>(gram.diagonal().real(), 4)) break;
    r = times(*c, r);
    if (seems_conditioned(gram, limit)) return by_factors(gram, r, vectors);
  }
  return std::nullopt;
}

// A power of two near the root of an extreme size, whose own reciprocal may overflow. Otherwise 1.
template <class T>
Real<T> half_scale_of(Real<T> size) {
  const int exponent = size > 0 && std::isfinite(size) ? std::ilogb(size) : 0;
  const bool is_extreme = std::abs(exponent) > std::numeric_limits<Real<T>>::max_exponent / 8;
  return std::ldexp(Real<T>{1}, is_extreme ? exponent / 2 : 0);
}

// A wide matrix goes by its transpose, which exchanges U and V and conjugates them.
template <class T>
bool decompose_tall(const svd::Batch<T>& batch, std::int64_t matrix) {
  const svd::Shape own = batch.shape_of(matrix);
  const bool wide = own.rows < own.columns;
  const int rows = std::max(own.rows, own.columns);
  if (!is_long(own)) return false;
  svd::Matrices<const T> a = batch.a;
  a.data = &a(matrix, 0, 0);
  if (wide) std::swap(a.row_stride, a.column_stride);
  svd::Tall<T> q(a, rows, own.values());
  auto found = factor(q, rows, wants_vectors(batch));
  Matrix<T> scaled;
  if (!found) {
    const auto whole = view(a, 0, rows, own.values());
    const Real<T> half = half_scale_of<T>(whole.cwiseAbs().maxCoeff());
    if (half == 1) return false;
    scaled = whole * (1 / half) * (1 / half);
    q = {svd::column_major<const T>(scaled.data(), rows, own.values()), rows, own.values()};
    found = factor(q, rows, wants_vectors(batch));
    if (!found) return false;
    found->s = found->s * half * half;
    if (!found->s.allFinite()) return false;
  }

  svd::Batch<T> rest = batch;
  svd::Matrices<T> left = wide ? batch.v : batch.u;
  if (batch.sizes == nullptr) (wide ? rest.v : rest.u).data = nullptr;  // It needs no padding.
  wide ? svd::store<T>(rest, matrix, Matrix<T>(found->v.conjugate()), found->s, {})
       : svd::store<T>(rest, matrix, {}, found->s, found->v);
  if (left.data != nullptr) {
    left.data = &left(matrix, 0, 0);
    q.multiply(found->u, left, wide);
  }
  batch.sweeps[matrix] = 0;
  return true;
}

}  // namespace

template <class T>
void gram_svd(const svd::Batch<T>& batch, std::int64_t matrix) {
  if (!decompose_tall(batch, matrix)) direct_svd(batch, matrix, most_jacobi_bytes);
}

#define REPRISE_INSTANTIATE(T) template void gram_svd(const svd::Batch<T>&, std::int64_t);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::reference
