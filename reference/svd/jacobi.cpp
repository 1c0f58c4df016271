#include <cmath>
#include <numeric>
#include <vector>

#include "reference/svd/serial.hpp"
#include "reference/svd/view.hpp"

namespace reprise::reference {
namespace {

// The largest element is scaled to near 2^exponent. A column whose squared norm is then below
// `negligible` counts as zero.
struct Scaling {
  int exponent;
  double negligible;
};
template <class T>
constexpr Scaling usual_scaling{0, sizeof(Real<T>) == 4 ? 0x1p-72 : 0x1p-500};
constexpr Scaling widest_scaling{480, 0x1p-940};

// Column p's conjugate times column q. A long one goes in pieces, or its rounding would add up.
template <class T>
T inner(const Matrix<T>& a, Eigen::Index p, Eigen::Index q) {
  constexpr Eigen::Index piece = 256;
  if (a.rows() <= piece) return a.col(p).dot(a.col(q));
  std::conditional_t<is_complex_v<T>, std::complex<long double>, long double> total = 0;
  for (Eigen::Index first = 0; first < a.rows(); first += piece) {
    const Eigen::Index count = std::min(piece, a.rows() - first);
    total += a.col(p).segment(first, count).dot(a.col(q).segment(first, count));
  }
  return static_cast<T>(total);
}

template <class T>
Vector<Real<T>> squared_norms(const Matrix<T>& a) {
  return Vector<Real<T>>::NullaryExpr(a.cols(),
                                      [&](Eigen::Index j) { return std::real(inner(a, j, j)); });
}

// (x, y) <- (c x - conj(s) y, s x + c y)
template <class T>
void rotate(Matrix<T>& matrix, Eigen::Index p, Eigen::Index q, Real<T> c, T s) {
  using R = Real<T>;
  // By parts: std::complex checks each product for NaN, which keeps a loop from vectorising.
  R* __restrict x = reinterpret_cast<R*>(matrix.col(p).data());
  R* __restrict y = reinterpret_cast<R*>(matrix.col(q).data());
  const R re = std::real(s);
  const R im = std::imag(s);
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    if constexpr (is_complex_v<T>) {
      const R xr = x[2 * i], xi = x[2 * i + 1], yr = y[2 * i], yi = y[2 * i + 1];
      x[2 * i] = c * xr - re * yr - im * yi;
      x[2 * i + 1] = c * xi - re * yi + im * yr;
      y[2 * i] = c * yr + re * xr - im * xi;
      y[2 * i + 1] = c * yi + re * xi + im * xr;
    } else {
      const R old_x = x[i];
      x[i] = c * old_x - re * y[i];
      y[i] = re * old_x + c * y[i];
    }
  }
}

// One row-cyclic sweep, each row starting from the longest column left (de Rijk). `v` may have no
// rows. Returns whether anything was rotated.
template <class T>
bool sweep(Matrix<T>& a, Matrix<T>& v, Real<T> negligible) {
  using R = Real<T>;
  Vector<R> norms = squared_norms(a);
  bool rotated = false;
  for (Eigen::Index p = 0; p + 1 < a.cols(); ++p) {
    Eigen::Index longest = 0;
    norms.tail(a.cols() - p).maxCoeff(&longest);
    if (longest != 0) {
      a.col(p).swap(a.col(p + longest));
      v.col(p).swap(v.col(p + longest));
      std::swap(norms[p], norms[p + longest]);
    }
    for (Eigen::Index q = p + 1; q < a.cols(); ++q) {
      if (std::min(norms[p], norms[q]) < negligible) continue;
      const T g = inner(a, p, q);
      const R size = std::abs(g);
      if (size <= 8 * unit_roundoff<T> * std::sqrt(norms[p]) * std::sqrt(norms[q])) continue;
      // In FP64. Long before z^2 overflows, the 1 beside it is lost.
      const double z = (norms[q] - norms[p]) / (2.0 * size);
      const double t = std::copysign(1.0, z) /
                       (std::abs(z) + (std::abs(z) < 0x1p100 ? std::sqrt(1 + z * z) : std::abs(z)));
      const double c = 1 / std::sqrt(1 + t * t);
      const T s = g / size * static_cast<R>(c * t);
      rotate(a, p, q, static_cast<R>(c), s);
      rotate(v, p, q, static_cast<R>(c), s);
      norms[p] -= static_cast<R>(t) * size;
      norms[q] += static_cast<R>(t) * size;
      rotated = true;
    }
  }
  return rotated;
}

// Makes column j a unit vector orthogonal to those before it, from the axis that they cover least.
template <class T>
void complete(Matrix<T>& u, Eigen::Index j) {
  Eigen::Index axis = 0;
  u.leftCols(j).rowwise().squaredNorm().minCoeff(&axis);
  u.col(j) = Vector<T>::Unit(u.rows(), axis);
  for (int pass = 0; pass < 2; ++pass) {
    for (Eigen::Index i = 0; i < j; ++i) u.col(j) -= u.col(i).dot(u.col(j)) * u.col(i);
  }
  u.col(j).normalize();
}

template <class T>
Real<T> larger_part(T value) {
  return std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
}

template <class Dense>
void scale_by_power_of_two(Dense& values, int exponent) {
  using R = typename Dense::RealScalar;
  values *= std::ldexp(R{1}, exponent / 2);  // In two steps, as 2^exponent may be out of range.
  values *= std::ldexp(R{1}, exponent - exponent / 2);
}

template <class T>
struct Factors {
  Matrix<T> left;
  Vector<Real<T>> s;
  Matrix<T> right;
  int sweeps = 1;
};

// Of a matrix that is not wide.
template <class T>
Factors<T> factor(Matrix<T> a, bool vectors, int max_sweeps, Scaling scaling) {
  using R = Real<T>;
  const auto k = static_cast<int>(a.cols());
  const auto negligible = static_cast<R>(scaling.negligible);
  int exponent = 0;
  std::frexp(a.unaryExpr(&larger_part<T>).maxCoeff(), &exponent);
  exponent -= scaling.exponent;
  scale_by_power_of_two(a, -exponent);

  Factors<T> found{Matrix<T>(vectors ? a.rows() : 0, k), Vector<R>(k),
                   Matrix<T>(vectors ? k : 0, k)};
  Matrix<T> v = Matrix<T>::Identity(vectors ? k : 0, k);
  while (found.sweeps <= max_sweeps && sweep(a, v, negligible)) ++found.sweeps;

  const Vector<R> norms = squared_norms(a).cwiseSqrt();
  // Rounding lets a column's norm drift alike in A and in V.
  const Vector<R> drift = vectors ? Vector<R>(v.colwise().norm()) : Vector<R>::Ones(k);
  std::vector<int> order(k);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int j) { return norms[j] / drift[j]; });

  for (int place = 0; place < k; ++place) {
    const int j = order[place];
    const bool is_zero = norms[j] * norms[j] < negligible;
    found.s[place] = is_zero ? 0 : norms[j] / drift[j];
    if (!vectors) continue;
    found.right.col(place) = v.col(j) / drift[j];
    is_zero ? complete(found.left, place) : void(found.left.col(place) = a.col(j) / norms[j]);
  }
  scale_by_power_of_two(found.s, exponent);
  return found;
}

template <class T>
bool has_tiny_line(const Matrix<T>& a) {
  const Eigen::ArrayXXd sizes = a.unaryExpr(&larger_part<T>).template cast<double>();
  const auto any_tiny = [limit = svd::graded_below<T> *
                                 sizes.maxCoeff()](const Eigen::ArrayXd& largest) {
    return (largest > 0 && largest < limit).any();
  };
  return any_tiny(sizes.rowwise().maxCoeff()) || any_tiny(sizes.colwise().maxCoeff().transpose());
}

}  // namespace

template <class T>
void jacobi_svd(const svd::Batch<T>& batch, std::int64_t matrix, const svd::Options& options) {
  const svd::Shape own = batch.shape_of(matrix);
  const bool wide = own.rows < own.columns;
  const bool vectors = wants_vectors(batch);
  const auto load = [&] {
    Matrix<T> a = view(batch.a, matrix, own.rows, own.columns);
    if (wide) a.adjointInPlace();
    return a;
  };
  Matrix<T> a = load();
  if (!a.allFinite()) {
    batch.sweeps[matrix] = svd::not_finite;
    return svd::store<T>(batch, matrix, {}, Vector<Real<T>>::Constant(own.values(), NAN), {});
  }
  Factors<T> found = factor(std::move(a), vectors, options.max_sweeps, usual_scaling<T>);
  if (found.s.minCoeff() == 0 && has_tiny_line(load())) {
    using Double = std::conditional_t<is_complex_v<T>, std::complex<double>, double>;
    const auto [left, s, right, sweeps] =
        factor<Double>(load().template cast<Double>(), vectors, options.max_sweeps, widest_scaling);
    found = {left.template cast<T>(), s.template cast<Real<T>>(), right.template cast<T>(), sweeps};
  }
  svd::store(batch, matrix, wide ? found.right : found.left, found.s,
             wide ? found.left : found.right);
  batch.sweeps[matrix] = found.sweeps > options.max_sweeps ? svd::not_converged
                         : found.s.allFinite()             ? found.sweeps
                                                           : svd::overflow;
}

#define REPRISE_INSTANTIATE(T) \
  template void jacobi_svd(const svd::Batch<T>&, std::int64_t, const svd::Options&);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::reference
