#include "reference/tebd/correlations.hpp"

#include <cmath>
#include <stdexcept>

#include "reference/support/threads.hpp"
#include "reference/tebd/models.hpp"
#include "reference/tebd/mps.hpp"

namespace reprise::tebd {
namespace {

using Complex = std::complex<double>;
using reference::Mps;

// A phase times a real matrix, so that a real state needs only real products.
struct Operator {
  Complex phase;
  Matrix<double> matrix;
};

Operator operator_of(Component component, int d) {
  Matrix<double> z = Matrix<double>::Zero(d, d);
  Matrix<double> raising = z;
  for (int s = 0; s < d; ++s) z(s, s) = sz_of(s, d);
  for (int s = 0; s + 1 < d; ++s) raising(s, s + 1) = raising_to(s, d);
  switch (component) {
    case Component::x: return {1, (raising + raising.transpose()) / 2};
    case Component::y: return {{0, 1}, (raising.transpose() - raising) / 2};
    case Component::raising: return {1, raising};
    case Component::lowering: return {1, raising.transpose()};
    case Component::z: break;
  }
  return {1, z};
}

template <class T>
class Correlator {
 public:
  explicit Correlator(Mps<T> mps) : mps_(std::move(mps)), adjoints_(mps_.sites) {
    for (std::vector<Matrix<T>>& site : adjoints_) {
      for (Matrix<T>& slice : site) slice.adjointInPlace();
    }
  }

  Vector<T> means(const Matrix<double>& a) const {
    Vector<T> values(sites());
    for (int i = 0; i < sites(); ++i) {
      const Vector<double> weights = mps_.schmidt[i].array().square();
      values[i] = T{};
      for_each_entry(a, [&](int bra, int ket) {
        const Matrix<T> weighted = weights.asDiagonal() * mps_.sites[i][ket];
        values[i] += a(bra, ket) * mps_.sites[i][bra].reshaped().dot(weighted.reshaped());
      });
    }
    return values;
  }

  // For j < i, <a_i b_j> = <b_j a_i>, which is the conjugate of <b^T_j a^T_i>.
  Matrix<T> all(const Matrix<double>& a, const Matrix<double>& b) const {
    Matrix<T> values = above_diagonal(a, b);
    const Matrix<T> swapped = a == b               ? values
                              : a == b.transpose() ? values.conjugate()
                                                   : above_diagonal(b, a);
    values += swapped.transpose();
    values.diagonal() = means(a.lazyProduct(b));
    return values;
  }

 private:
  int sites() const { return static_cast<int>(mps_.sites.size()); }

  template <class Visit>
  static void for_each_entry(const Matrix<double>& a, const Visit& visit) {
    for (int bra = 0; bra < a.rows(); ++bra) {
      for (int ket = 0; ket < a.cols(); ++ket) {
        if (a(bra, ket) != 0) visit(bra, ket);
      }
    }
  }

  // E' = sum of a[s, t] B[s]^H E B[t]
  Matrix<T> passed(const Matrix<T>& environment, int site, const Matrix<double>& a) const {
    const Eigen::Index size = mps_.schmidt[site + 1].size();
    Matrix<T> next = Matrix<T>::Zero(size, size);
    for_each_entry(a, [&](int bra, int ket) {
      const Matrix<T> half = a(bra, ket) * (environment * mps_.sites[site][ket]).eval();
      next.noalias() += adjoints_[site][bra] * half;
    });
    return next;
  }

  // <a_i b_j> = tr(E R_j). E starts as the squared Schmidt values left of i, and passes a_i and
  // the sites before j. R_j is the sum of b[s, t] B_j[t] B_j[s]^H.
  Matrix<T> above_diagonal(const Matrix<double>& a, const Matrix<double>& b) const {
    std::vector<Matrix<T>> closings(sites());  // R^H
    for (int j = 1; j < sites(); ++j) {
      closings[j].setZero(mps_.schmidt[j].size(), mps_.schmidt[j].size());
      for_each_entry(b, [&](int bra, int ket) {
        closings[j] += b(bra, ket) * (mps_.sites[j][bra] * adjoints_[j][ket]).eval();
      });
    }
    const Matrix<double> identity = Matrix<double>::Identity(a.rows(), a.rows());
    Matrix<T> values = Matrix<T>::Zero(sites(), sites());
    parallel_for(sites() - 1, [&](std::int64_t row) {
      const int i = static_cast<int>(row);
      Matrix<T> environment = mps_.schmidt[i].cwiseAbs2().template cast<T>().asDiagonal();
      for (int j = i + 1; j < sites(); ++j) {
        environment = passed(environment, j - 1, j - 1 == i ? a : identity);
        // Products of subnormal numbers are very slow.
        if (environment.squaredNorm() < 1e-200) break;
        values(i, j) = closings[j].reshaped().dot(environment.reshaped());
      }
    });
    return values;
  }

  Mps<T> mps_;
  std::vector<std::vector<Matrix<T>>> adjoints_;
};

template <class T>
void correlate_set(const Chain<T>& chain, std::int64_t set, std::span<const OperatorPair> pairs,
                   std::vector<Correlations>& all) {
  const int sites = chain.shape.sites;
  const Correlator<T> correlator(reference::canonical_form(chain.tensor(set, 0), chain.shape));
  for (std::size_t n = 0; n < pairs.size(); ++n) {
    const Operator a = operator_of(pairs[n].first, chain.shape.d);
    const Operator b = operator_of(pairs[n].second, chain.shape.d);
    const Matrix<T> values = correlator.all(a.matrix, b.matrix);
    const Vector<T> of_a = correlator.means(a.matrix);
    const Vector<T> of_b = correlator.means(b.matrix);
    std::int64_t at = set * sites * sites;
    for (int i = 0; i < sites; ++i) {
      for (int j = 0; j < sites; ++j, ++at) {
        all[n].plain[at] = a.phase * b.phase * values(i, j);
        all[n].connected[at] = a.phase * b.phase * (values(i, j) - of_a[i] * of_b[j]);
      }
    }
  }
}

}  // namespace

template <class T>
std::vector<Correlations> correlations_of(const Chain<T>& chain,
                                          std::span<const OperatorPair> pairs) {
  const ChainShape& shape = chain.shape;
  const std::vector<Complex> unknown(shape.sets * shape.sites * shape.sites, NAN);
  std::vector<Correlations> all(pairs.size(), {unknown, unknown});
  // A few sets go in turn, and each then divides by itself.
  const std::int64_t grain = shape.sets < 16 ? shape.sets : 1;
  parallel_ranges(shape.sets, grain, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t set = first; set < end; ++set) {
      const std::int64_t size = shape.sites * shape.tensor_size();
      if (!Eigen::Map<const Vector<T>>(chain.tensor(set, 0), size).allFinite()) continue;
      try {
        correlate_set(chain, set, pairs, all);
      } catch (const std::invalid_argument&) {
        continue;  // It is zero.
      }
    }
  });
  return all;
}

template std::vector<Correlations> correlations_of(const Chain<double>&,
                                                   std::span<const OperatorPair>);
template std::vector<Correlations> correlations_of(const Chain<Complex>&,
                                                   std::span<const OperatorPair>);

}  // namespace reprise::tebd
