#include "reference/trg/serial.hpp"

#include <lapacke.h>

#include <cmath>
#include <ranges>
#include <stdexcept>

#include "reference/support/dense.hpp"

extern "C" void openblas_set_num_threads(int threads);

namespace reprise::reference {
namespace {

using std::int64_t;
using trg::Shape;
using Sizes = std::array<int64_t, 4>;

enum Axis { left, right, up, down };

Sizes sizes_of(const Shape& shape) {
  return {shape.horizontal, shape.horizontal, shape.vertical, shape.vertical};
}

// An array of four axes as a matrix: `order` names the two axes of its rows, then of its columns.
template <class T>
RowMajorMatrix<T> regroup(const T* array, const Sizes& sizes, const std::array<int, 4>& order) {
  const Sizes strides{sizes[1] * sizes[2] * sizes[3], sizes[2] * sizes[3], sizes[3], 1};
  const auto [w, x, y, z] = order;
  RowMajorMatrix<T> matrix(sizes[w] * sizes[x], sizes[y] * sizes[z]);
  T* to = matrix.data();
  for (int64_t row = 0; row < matrix.rows(); ++row) {
    const T* from = array + row / sizes[x] * strides[w] + row % sizes[x] * strides[x];
    for (int64_t i = 0; i < sizes[y]; ++i) {
      for (int64_t j = 0; j < sizes[z]; ++j) *to++ = from[i * strides[y] + j * strides[z]];
    }
  }
  return matrix;
}

// The sum over r and `outer` of T[a, r, ..m..] T[a', r, ..m'..], as [(a, a'), (m, m')].
template <class T>
RowMajorMatrix<T> half_environment(const T* tensor, const Shape& shape, Axis inner, Axis outer) {
  RowMajorMatrix<T> square = RowMajorMatrix<T>::Zero(shape.side(), shape.side());
  square.template selfadjointView<Eigen::Lower>().rankUpdate(
      regroup(tensor, sizes_of(shape), {left, inner, right, outer}));
  square.template triangularView<Eigen::StrictlyUpper>() = square.transpose();
  const auto [h, v] = shape;
  return regroup(square.data(), {h, v, h, v}, {0, 2, 1, 3});
}

// Q = M M^T over the left pair of legs. M itself, with its D^6 entries, is never formed.
template <class T>
Matrix<double> environment(const T* tensor, const Shape& shape) {
  const RowMajorMatrix<T> q = half_environment(tensor, shape, down, up) *
                              half_environment(tensor, shape, up, down).transpose();
  const int64_t h = shape.horizontal;
  return regroup(q.data(), {h, h, h, h}, {0, 2, 1, 3}).template cast<double>();
}

struct Truncation {
  RowMajorMatrix<double> isometry;
  std::vector<double> spectrum;
  double discarded;
};

// LAPACK reads one triangle, which makes Q exactly symmetric, and sorts its values upwards.
Truncation leading_eigenvectors(Matrix<double> q, int64_t kept) {
  const double trace = q.trace();
  if (!(trace > 0 && std::isfinite(trace))) throw std::runtime_error(trg::no_partition_function);
  const auto n = static_cast<int>(q.rows());
  const Vector<double> diagonal = q.diagonal();
  Vector<double> values(n);
  Matrix<double> vectors(n, kept);
  std::vector<int> support(2 * q.rows());
  int found = 0;
  openblas_set_num_threads(1);
  const int info = LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, q.data(), n, 0, 0,
                                  n - static_cast<int>(kept) + 1, n, 0, &found, values.data(),
                                  vectors.data(), n, support.data());
  // It finds only the vectors asked for, but can repeat one where many values are equal.
  if (info != 0 || found != kept || !(vectors.transpose() * vectors).isIdentity(1e-13)) {
    q.diagonal() = diagonal;
    if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', n, q.data(), n, values.data()) != 0)
      throw std::runtime_error("LAPACK's syevd did not converge");
    values = values.tail(kept).eval();
    vectors = q.rightCols(kept);
  }
  const Vector<double> descending = values.head(kept).reverse();
  return {vectors.rowwise().reverse(),
          {descending.begin(), descending.end()},
          kept == n ? 0 : std::max(0.0, 1 - descending.sum() / trace)};
}

// Divides all tensors by the first one's largest magnitude, and returns that.
template <class T>
double normalise(std::vector<T>& tensors, const Shape& shape) {
  Eigen::Map<Vector<T>> all(tensors.data(), std::ssize(tensors));
  const T norm = all.head(shape.count()).cwiseAbs().maxCoeff();
  all /= norm;
  return norm;
}

template <class T>
std::vector<T> contract(const std::vector<T>& tensors, const Shape& shape,
                        const RowMajorMatrix<T>& isometry, const trg::Progress& share_done) {
  const int64_t kept = isometry.cols();
  const int64_t count = std::ssize(tensors) / shape.count();
  const int64_t new_size = Shape{shape.vertical, kept}.count();
  std::vector<T> result(count * new_size);
  for (int64_t which = 0; which < count; ++which) {
    Contraction<T> contraction(shape, kept, &tensors[which * shape.count()], tensors.data(),
                               isometry.data());
    for (int64_t i = 0; i < kept; ++i) {
      for (int64_t u = 0; u < shape.vertical; u += Contraction<T>::part_height(shape))
        contraction.compute_part(i, u, &result[which * new_size]);
      share_done(static_cast<double>(which * kept + i + 1) / static_cast<double>(count * kept));
    }
  }
  return result;
}

// Returns Z of the 2 x 2 torus, and fills in what else the outcome takes from it.
template <class T>
double close_torus(const Shape& shape, const T* tensors, int impurities, trg::Outcome& outcome) {
  const auto [h, v] = shape;
  const auto as_matrix = [&](int which) {
    return Eigen::Map<const RowMajorMatrix<T>>(tensors + which * shape.count(), shape.pairs(),
                                               shape.vertical * shape.vertical);
  };
  // A ring of two sites, one above the other, is G[a, c, b, e]. Two rings make the torus.
  const RowMajorMatrix<T> lower = regroup(tensors, sizes_of(shape), {down, up, left, right});
  RowMajorMatrix<T> ring = as_matrix(0) * lower;
  const RowMajorMatrix<T> facing = regroup(ring.data(), {h, h, h, h}, {1, 0, 3, 2});
  const auto torus = [&] {
    const Vector<double> terms =
        ring.template cast<double>().cwiseProduct(facing.template cast<double>()).rowwise().sum();
    outcome.torus.insert(outcome.torus.end(), terms.begin(), terms.end());
    return terms.sum();
  };
  const double z = torus();
  for (int which = 1; which <= impurities; ++which) {
    ring.noalias() = as_matrix(which) * lower;
    outcome.orders.push_back(torus() / z);
  }

  const auto ratio = [](const Vector<T>& traced, int64_t n) {
    const Matrix<double> transfer = traced.reshaped(n, n).template cast<double>();
    return std::pow(transfer.trace(), 2) / transfer.cwiseProduct(transfer.transpose()).sum();
  };
  const auto identity = [](int64_t n) -> Vector<T> { return Matrix<T>::Identity(n, n).reshaped(); };
  outcome.ratios = {ratio(as_matrix(0) * identity(v), h),
                    ratio(as_matrix(0).transpose() * identity(h), v)};
  return z;
}

}  // namespace

template <class T>
struct Contraction<T>::Matrices {
  Shape shape;
  RowMajorMatrix<T> upper;     // [(u, c), (m, a)]
  RowMajorMatrix<T> lower;     // [(m, b), (e, d)]
  RowMajorMatrix<T> isometry;  // [(a, b), i]
  RowMajorMatrix<T> x;
  RowMajorMatrix<T> y;
};

template <class T>
Contraction<T>::Contraction(const Shape& shape, int64_t kept, const T* upper, const T* lower,
                            const T* isometry)
    : matrices_(std::make_unique<Matrices>(
          shape, regroup(upper, sizes_of(shape), {up, right, down, left}),
          regroup(lower, sizes_of(shape), {up, left, right, down}),
          Eigen::Map<const RowMajorMatrix<T>>(isometry, shape.pairs(), kept))) {}

template <class T>
Contraction<T>::~Contraction() = default;

template <class T>
int64_t Contraction<T>::part_height(const Shape& shape) {
  constexpr int64_t rows = 1024;
  const int64_t parts = (shape.side() + rows - 1) / rows;
  return (shape.vertical + parts - 1) / parts;
}

template <class T>
void Contraction<T>::compute_part(int64_t i, int64_t first_u, T* result) {
  using View = Eigen::Map<const RowMajorMatrix<T>>;
  auto& [shape, upper, lower, isometry, x, y] = *matrices_;
  const auto [h, v] = shape;
  const int64_t kept = isometry.cols();
  const int64_t height = std::min(part_height(shape), v - first_u);
  const Vector<T> column = isometry.col(i);

  // X[u, c, m, b] = sum over a of upper[u, c, m, a] U[a, b, i]
  x.noalias() = View(&upper(first_u * h, 0), height * h * v, h) * View(column.data(), h, h);
  // Y[u, c, e, d] = sum over m, b of X[u, c, m, b] lower[m, b, e, d]: the D^7 term.
  y.noalias() = View(x.data(), height * h, v * h) * lower;
  // new[u, d, i, j] = sum over c, e of Y[u, c, e, d] U[c, e, j]
  for (int64_t u = 0; u < height; ++u) {
    Eigen::Map<RowMajorMatrix<T>, 0, Eigen::OuterStride<>> slab(
        result + ((first_u + u) * v * kept + i) * kept, v, kept, kept * kept);
    slab.noalias() = View(&y(u * h, 0), h * h, v).transpose() * isometry;
  }
}

template <class T>
std::vector<T> site_tensors(const Shape& shape, const trg::Network<T>& network) {
  const int64_t size = (1 + network.impurities) * shape.count();
  network.require(shape);
  if (!network.tensors.empty()) return {network.tensors.begin(), network.tensors.begin() + size};
  const int64_t n = shape.horizontal;
  const int64_t row = trg::site_weight_count(n);
  const Vector<double> root =
      Eigen::Map<const Vector<double>>(network.bond_weights.data(), n).cwiseSqrt();
  std::vector<T> tensors;
  tensors.reserve(size);
  for (int which = 0; which <= network.impurities; ++which) {
    const double* site = network.site_weights.data() + which * row + row / 2;
    for (int64_t l = 0; l < n; ++l) {
      for (int64_t r = 0; r < n; ++r) {
        for (int64_t u = 0; u < n; ++u) {
          for (int64_t d = 0; d < n; ++d) {
            tensors.push_back(
                static_cast<T>(root[l] * root[r] * root[u] * root[d] * site[l + u - r - d]));
          }
        }
      }
    }
  }
  return tensors;
}

double log_partition(std::span<const double> norms, double torus) {
  const bool any_sign = std::ssize(norms) > trg::signless_iterations;
  double log_z = std::log(any_sign ? std::abs(torus) : torus);
  for (const double norm : std::views::reverse(norms)) log_z = log_z / 4 + std::log(norm);
  return log_z;
}

template <class T>
trg::Outcome Hotrg<T>::run(const trg::Network<T>& network, const trg::LastMove<T>& last,
                           const trg::Progress& progress) const {
  const bool keeps_last = !last.after.empty();
  if (keeps_last) last.require(schedule_, 1 + network.impurities);
  const auto keep = [&](std::span<const T> values, std::span<T> to) {
    if (keeps_last) std::ranges::copy(values, to.begin());
  };
  trg::Outcome outcome;
  std::vector<T> tensors = site_tensors(schedule_.first, network);
  outcome.norms.push_back(normalise(tensors, schedule_.first));

  for (int move = 0; move < schedule_.moves(); ++move) {
    const Shape shape = schedule_.after(move);
    const Truncation truncation =
        leading_eigenvectors(environment(tensors.data(), shape), schedule_.kept(shape));
    const RowMajorMatrix<T> isometry = truncation.isometry.cast<T>();
    outcome.discarded.push_back(truncation.discarded);
    if (move + 1 == schedule_.moves()) {
      outcome.spectrum = truncation.spectrum;
      keep(tensors, last.before);
      keep({isometry.data(), isometry.data() + isometry.size()}, last.isometry);
    }
    tensors = contract(tensors, shape, isometry, [&](double share) {
      if (progress) progress(move + share);
    });
    if (move % 2 == 1) outcome.norms.push_back(normalise(tensors, schedule_.after(move + 1)));
  }
  keep(tensors, last.after);

  outcome.log_z = log_partition(
      outcome.norms, close_torus(schedule_.last(), tensors.data(), network.impurities, outcome));
  if (!std::isfinite(outcome.log_z)) throw std::runtime_error(trg::no_partition_function);
  return outcome;
}

template <class T>
std::vector<trg::Observables> hotrg_scan(const trg::Scan& scan) {
  return trg::run_scan(scan, [&](const trg::Weights& weights) {
    return Hotrg<T>(scan.schedule).run({scan.impurities, {}, weights.bond, weights.site});
  });
}

#define REPRISE_INSTANTIATE(T)                                                \
  template class Hotrg<T>;                                                    \
  template std::vector<trg::Observables> hotrg_scan<T>(const trg::Scan&);     \
  template std::vector<T> site_tensors(const Shape&, const trg::Network<T>&); \
  template class Contraction<T>;
REPRISE_INSTANTIATE(float)
REPRISE_INSTANTIATE(double)

}  // namespace reprise::reference
