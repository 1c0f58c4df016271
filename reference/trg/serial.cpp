#include "reference/trg/serial.hpp"

#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <stdexcept>

#include "reference/support/lapack.hpp"
#include "reference/trg/contraction.hpp"
#include "reference/trg/regroup.hpp"

namespace reprise::reference {
namespace {

using std::int64_t;
using trg::Shape;
using namespace trg_legs;

// a b^T, in panels of rows. Of a symmetric one, the upper triangle is copied from the lower.
template <class T>
RowMajorMatrix<T> times_transpose(const RowMajorMatrix<T>& a, const RowMajorMatrix<T>& b) {
  const bool is_symmetric = &a == &b;
  RowMajorMatrix<T> product(a.rows(), b.rows());
  const int64_t panel = a.rows() < 200 ? a.rows() : std::clamp<int64_t>(a.rows() / 16, 64, 128);
  parallel_ranges(a.rows(), panel, [&](int64_t first, int64_t end) {
    const int64_t width = is_symmetric ? end : b.rows();
    product.block(first, 0, end - first, width).noalias() =
        a.middleRows(first, end - first) * b.topRows(width).transpose();
  });
  if (is_symmetric) product.template triangularView<Eigen::StrictlyUpper>() = product.transpose();
  return product;
}

// The sum over r and `outer` of T[a, r, ..m..] T[a', r, ..m'..], as [(a, a'), (m, m')].
template <class T>
RowMajorMatrix<T> half_environment(const T* tensor, const Shape& shape, Axis inner, Axis outer) {
  const RowMajorMatrix<T> site = regroup(tensor, sizes_of(shape), {left, inner, right, outer});
  const auto [h, v] = shape;
  return regroup(times_transpose(site, site).data(), {h, v, h, v}, {0, 2, 1, 3});
}

// Q = M M^T over the left pair of legs. M itself, with its D^6 entries, is never formed.
template <class T>
Matrix<double> environment(const T* tensor, const Shape& shape) {
  const RowMajorMatrix<T> q = times_transpose(half_environment(tensor, shape, down, up),
                                              half_environment(tensor, shape, up, down));
  const int64_t h = shape.horizontal;
  return regroup(q.data(), {h, h, h, h}, {0, 2, 1, 3}).template cast<double>();
}

struct Truncation {
  RowMajorMatrix<double> isometry;
  std::vector<double> spectrum;
  std::vector<int> charges;  // Of the isometry's columns.
};

// LAPACK reads one triangle, which makes Q exactly symmetric, and sorts its values upwards.
Truncation leading_eigenvectors(Matrix<double> q, int64_t kept) {
  const auto n = static_cast<int>(q.rows());
  const Vector<double> diagonal = q.diagonal();
  Vector<double> values(n);
  Matrix<double> vectors(n, kept);
  std::vector<int> support(2 * q.rows());
  int found = 0;
  lapack::stay_on_calling_thread();
  const int info = LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, q.data(), n, 0, 0,
                                  n - static_cast<int>(kept) + 1, n, 0, &found, values.data(),
                                  vectors.data(), n, support.data());
  // It finds only the vectors asked for, but can repeat one where many values are equal.
  if (info != 0 || found != kept || !(vectors.transpose() * vectors).isIdentity(1e-13)) {
    q.diagonal() = diagonal;
    q.transposeInPlace();  // The lower triangle was overwritten.
    const auto all = lapack::diagonalise(q);
    if (!all) throw std::runtime_error("LAPACK's syevd did not converge");
    values = all->tail(kept);
    vectors = q.rightCols(kept);
  }
  const Vector<double> descending = values.head(kept).reverse();
  return {
      vectors.rowwise().reverse(), {descending.begin(), descending.end()}, std::vector<int>(kept)};
}

// Q has a block for each charge of a + b. The leading vectors of all blocks are kept.
Truncation leading_in_blocks(const Matrix<double>& q, const Charges& charges, int64_t kept) {
  const std::vector<int>& leg = charges.horizontal;
  std::vector<std::vector<int64_t>> rows(charges.sectors);
  for (int64_t pair = 0; pair < q.rows(); ++pair)
    rows[(leg[pair / leg.size()] + leg[pair % leg.size()]) % charges.sectors].push_back(pair);
  std::vector<Truncation> blocks(charges.sectors);
  parallel_ranges(charges.sectors, q.rows() < 100 ? charges.sectors : 1,
                  [&](int64_t at, int64_t end) {
                    for (; at < end; ++at) {
                      if (const int64_t most = std::min(kept, std::ssize(rows[at])); most > 0)
                        blocks[at] = leading_eigenvectors(q(rows[at], rows[at]), most);
                    }
                  });

  Truncation merged{RowMajorMatrix<double>::Zero(q.rows(), kept)};
  std::vector<int64_t> taken(charges.sectors);
  const auto next_value = [&](int charge) {
    const std::vector<double>& values = blocks[charge].spectrum;
    return taken[charge] < std::ssize(values) ? values[taken[charge]] : -HUGE_VAL;
  };
  for (int64_t column = 0; column < kept; ++column) {
    const int charge = std::ranges::max(std::views::iota(0, charges.sectors), {}, next_value);
    merged.spectrum.push_back(next_value(charge));
    merged.charges.push_back(charge);
    merged.isometry(rows[charge], column) = blocks[charge].isometry.col(taken[charge]++);
  }
  return merged;
}

// Also adds the share of Q's trace that it drops to the outcome.
Truncation truncate(Matrix<double> q, const Charges& charges, int64_t kept, trg::Outcome& outcome) {
  const double trace = q.trace();
  if (!(trace > 0 && std::isfinite(trace))) throw std::runtime_error(trg::no_partition_function);
  const bool keeps_all = kept == q.rows();
  Truncation found = charges.sectors > 1 ? leading_in_blocks(q, charges, kept)
                                         : leading_eigenvectors(std::move(q), kept);
  const double sum = std::accumulate(found.spectrum.rbegin(), found.spectrum.rend(), 0.0);
  outcome.discarded.push_back(keeps_all ? 0 : std::max(0.0, 1 - sum / trace));
  return found;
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
std::vector<T> contract(const std::vector<T>& tensors, const Shape& shape, const Charges& charges,
                        const RowMajorMatrix<T>& isometry, bool by_blas,
                        const trg::Progress& share_done) {
  const int64_t kept = isometry.cols();
  const int64_t count = std::ssize(tensors) / shape.count();
  const int64_t new_size = Shape{shape.vertical, kept}.count();
  std::vector<T> result(count * new_size);
  for (int64_t which = 0; which < count; ++which) {
    const T* upper = &tensors[which * shape.count()];
    const auto contraction =
        by_blas ? block_contraction(charges, upper, tensors.data(), isometry.data())
                : plain_contraction(shape, kept, upper, tensors.data(), isometry.data());
    contraction->compute(contraction->parts(), &result[which * new_size], [&](double share) {
      share_done((static_cast<double>(which) + share) / static_cast<double>(count));
    });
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
  const int sectors = method_.by_blas ? method_.sectors : 1;
  if (sectors > 1 && (!network.tensors.empty() || network.impurities > 0))
    throw std::invalid_argument("symmetry blocks need weights, and no impurities");
  const bool keeps_last = !last.after.empty();
  if (keeps_last) last.require(schedule_, 1 + network.impurities);
  const auto keep = [&](std::span<const T> values, std::span<T> to) {
    if (keeps_last) std::ranges::copy(values, to.begin());
  };
  trg::Outcome outcome;
  std::vector<T> tensors = site_tensors(schedule_.first, network);
  outcome.norms.push_back(normalise(tensors, schedule_.first));
  Charges charges{sectors, Charges::in_turn(schedule_.first.horizontal, sectors),
                  Charges::in_turn(schedule_.first.vertical, sectors)};

  for (int move = 0; move < schedule_.moves(); ++move) {
    const Shape shape = schedule_.after(move);
    const Truncation truncation =
        truncate(environment(tensors.data(), shape), charges, schedule_.kept(shape), outcome);
    const RowMajorMatrix<T> isometry = truncation.isometry.cast<T>();
    charges.kept = truncation.charges;
    if (move + 1 == schedule_.moves()) {
      outcome.spectrum = truncation.spectrum;
      keep(tensors, last.before);
      keep({isometry.data(), isometry.data() + isometry.size()}, last.isometry);
    }
    tensors = contract(tensors, shape, charges, isometry, method_.by_blas, [&](double share) {
      if (progress) progress(move + share);
    });
    charges = {sectors, charges.vertical, charges.kept};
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

#define REPRISE_INSTANTIATE(T)                                            \
  template class Hotrg<T>;                                                \
  template std::vector<trg::Observables> hotrg_scan<T>(const trg::Scan&); \
  template std::vector<T> site_tensors(const Shape&, const trg::Network<T>&);
REPRISE_INSTANTIATE(float)
REPRISE_INSTANTIATE(double)

}  // namespace reprise::reference
