#include "reference/tebd/relax.hpp"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/support/lapack.hpp"
#include "reference/tebd/chain.hpp"
#include "reference/tebd/mps.hpp"

namespace reprise::tebd {
namespace {

constexpr int most_sweeps = 8;
constexpr Eigen::Index krylov_vectors = 24;
// A state just above the lowest has a small residual too. But to go on below this would raise the
// sectors that a start lacks out of rounding errors.
constexpr double least_residual = 1e-10;

// Replaces x with the lowest Ritz vector of its Krylov space, and returns the Ritz value.
template <class T, class Apply>
double lower_by_lanczos(Matrix<T>& x, const Apply& apply) {
  const Eigen::Index most = std::min(krylov_vectors, x.size());
  Matrix<T> basis(x.size(), most);
  Vector<double> diagonal(most);
  Vector<double> beside(most);
  Eigen::SelfAdjointEigenSolver<Matrix<double>> ritz;
  x.normalize();
  for (Eigen::Index count = 1;; ++count) {
    const Eigen::Index last = count - 1;
    basis.col(last) = x.reshaped();
    Vector<T> next = apply(x).reshaped();
    diagonal[last] = std::real(basis.col(last).dot(next));
    for (int pass = 0; pass < 2; ++pass) {
      const Vector<T> shares = basis.leftCols(count).adjoint() * next;
      next.noalias() -= basis.leftCols(count) * shares;
    }
    beside[last] = next.norm();
    // The solver takes its matrix to be of order one.
    const double scale = diagonal.head(count).norm() + beside.head(count).norm() + 1e-300;
    ritz.computeFromTridiagonal(diagonal.head(count) / scale, beside.head(last) / scale);
    const Vector<T> lowest = ritz.eigenvectors().col(0).template cast<T>();
    if (count == most || beside[last] * std::abs(lowest[last]) <= least_residual * scale) {
      x.reshaped() = Vector<T>(basis.leftCols(count) * lowest);
      return scale * ritz.eigenvalues()[0];
    }
    x.reshaped() = next / beside[last];
  }
}

// Each site but the centre holds an isometry, from the states (s, outer bond) to its inner bond,
// and each holds the Hamiltonian on those states. A pass moves the centre from the first site to
// the last, and then mirrors the chain.
template <class T>
class Sweeper {
 public:
  Sweeper(const reference::Mps<T>& mps, const ChainShape& shape, std::vector<Matrix<T>> terms)
      : shape_(shape), terms_(std::move(terms)), schmidt_(mps.schmidt) {
    mirror();
    hamiltonians_.assign(shape.sites, Matrix<T>::Zero(d_, d_));
    for (int site = 0; site < shape.sites; ++site) {
      const std::vector<Matrix<T>>& b = mps.sites[shape.sites - 1 - site];
      Matrix<T>& tensor = tensors_.emplace_back(d_ * b[0].cols(), b[0].rows());
      for (int s = 0; s < d_; ++s) block(tensor, s) = b[s].transpose();
      if (site + 1 < shape.sites) extend(site);
    }
    turn();
  }

  // Returns the energy.
  double pass() {
    double energy = 0;
    for (int site = 0; site + 1 < shape_.sites; ++site) energy = optimise(site);
    turn();
    return energy;
  }

  // After an even number of passes.
  void write(const Chain<T>& chain, std::int64_t set) {
    std::fill_n(chain.tensor(set, 0), shape_.sites * shape_.tensor_size(), T{});
    for (int site = 0; site < shape_.sites; ++site) {
      Eigen::Map<RowMajorMatrix<T>> padded(chain.tensor(set, site), shape_.chi, d_ * shape_.chi);
      for (int s = 0; s < d_; ++s) {
        Matrix<T> b = block(tensors_[site], s);
        if (site > 0) b.transposeInPlace();
        padded.block(0, s * shape_.chi, b.rows(), b.cols()) = b;
      }
      const Vector<double>& values = schmidt_[site];
      chain.dims[chain.cut(set, site)] = static_cast<std::int32_t>(values.size());
      Eigen::Map<Vector<double>>(chain.values(set, site), shape_.chi)
          .setZero()
          .head(values.size()) = values;
    }
  }

 private:
  auto block(Matrix<T>& m, int s) const { return m.middleRows(m.rows() / d_ * s, m.rows() / d_); }

  // H theta = H_left theta + theta H_right^T + h theta
  Matrix<T> applied(const Matrix<T>& theta, int site, const Matrix<T>& right) const {
    const Eigen::Index rows = theta.rows() / d_;
    const Eigen::Index columns = theta.cols() / d_;
    Matrix<T> result = hamiltonians_[site] * theta;
    result.noalias() += theta * right;
    for (int to = 0; to < d_ * d_; ++to) {
      for (int from = 0; from < d_ * d_; ++from) {
        result.block(to / d_ * rows, to % d_ * columns, rows, columns) +=
            terms_[site](to, from) *
            theta.block(from / d_ * rows, from % d_ * columns, rows, columns);
      }
    }
    return result;
  }

  double optimise(int site) {
    Matrix<T> theta = tensors_[site] * Matrix<T>(tensors_[site + 1].transpose());
    const Matrix<T> right = hamiltonians_[site + 1].transpose();
    const double energy =
        lower_by_lanczos(theta, [&](const Matrix<T>& x) { return applied(x, site, right); });
    const auto [u, values, v] = lapack::svd(theta);
    // Vectors of no weight stay too: they widen the space that the next bonds search.
    const Eigen::Index kept = std::min<Eigen::Index>(shape_.chi, values.size());
    schmidt_[site + 1] = values.head(kept).normalized();
    tensors_[site] = u.leftCols(kept);
    const Eigen::Index columns = theta.cols() / d_;
    tensors_[site + 1].resize(d_ * kept, columns);
    for (int t = 0; t < d_; ++t) {
      block(tensors_[site + 1], t) =
          schmidt_[site + 1].asDiagonal() * v.block(t * columns, 0, columns, kept).adjoint();
    }
    extend(site);
    return energy;
  }

  // H'[t, t'] = delta(t, t') A^H H A + the sum of h[s t, s' t'] A[s]^H A[s']
  void extend(int site) {
    Matrix<T>& a = tensors_[site];
    const Eigen::Index size = a.cols();
    const Matrix<T> inside = Matrix<T>(a.adjoint()) * Matrix<T>(hamiltonians_[site] * a);
    Matrix<T>& next = hamiltonians_[site + 1].setZero(d_ * size, d_ * size);
    for (int t = 0; t < d_; ++t) next.block(t * size, t * size, size, size) = inside;
    for (int ss = 0; ss < d_ * d_; ++ss) {
      const Matrix<T> hop = Matrix<T>(block(a, ss / d_).adjoint()) * Matrix<T>(block(a, ss % d_));
      for (int tt = 0; tt < d_ * d_; ++tt) {
        next.block(tt / d_ * size, tt % d_ * size, size, size) +=
            terms_[site](ss / d_ * d_ + tt / d_, ss % d_ * d_ + tt % d_) * hop;
      }
    }
  }

  void mirror() {
    std::ranges::reverse(tensors_);
    std::ranges::reverse(hamiltonians_);
    std::ranges::reverse(schmidt_);
    std::ranges::reverse(terms_);
    const auto swapped = [&](int st) { return st % d_ * d_ + st / d_; };
    for (Matrix<T>& h : terms_) {
      const Matrix<T> before = h;
      for (int to = 0; to < d_ * d_; ++to) {
        for (int from = 0; from < d_ * d_; ++from) h(to, from) = before(swapped(to), swapped(from));
      }
    }
  }

  // The centre's inner bond becomes its column.
  void turn() {
    mirror();
    tensors_[0] = Matrix<T>(tensors_[0].reshaped(tensors_[0].size() / d_, d_).transpose());
    hamiltonians_[0].setZero(d_, d_);
  }

  ChainShape shape_;
  int d_ = shape_.d;
  std::vector<Matrix<T>> terms_;
  std::vector<Vector<double>> schmidt_;
  std::vector<Matrix<T>> tensors_;
  std::vector<Matrix<T>> hamiltonians_;
};

template <class T>
double overlap_of(const reference::Mps<T>& bra, const reference::Mps<T>& ket) {
  Matrix<T> environment = Matrix<T>::Ones(1, 1);
  for (std::size_t site = 0; site < bra.sites.size(); ++site) {
    Matrix<T> next = Matrix<T>::Zero(bra.sites[site][0].cols(), ket.sites[site][0].cols());
    for (std::size_t s = 0; s < bra.sites[site].size(); ++s) {
      next.noalias() +=
          Matrix<T>(bra.sites[site][s].adjoint()) * Matrix<T>(environment * ket.sites[site][s]);
    }
    environment = next;
  }
  return std::abs(environment(0, 0));
}

}  // namespace

template <class T>
Relaxed relax(const Chain<T>& chain, const T* terms, std::int64_t set, double tolerance) {
  const ChainShape& shape = chain.shape;
  std::vector<Matrix<T>> own;
  for (int bond = 0; bond + 1 < shape.sites; ++bond) {
    own.emplace_back(Eigen::Map<const RowMajorMatrix<T>>(terms + shape.term_offset(set, bond),
                                                         shape.d * shape.d, shape.d * shape.d));
  }
  const reference::Mps<T> before = reference::canonical_form(chain.tensor(set, 0), shape);
  Sweeper<T> sweeper(before, shape, std::move(own));
  double energy = INFINITY;
  double fall = INFINITY;
  for (int sweep = 0; sweep < most_sweeps && fall > tolerance; ++sweep) {
    sweeper.pass();
    const double lower = sweeper.pass();
    fall = std::abs(std::exchange(energy, lower) - lower);
  }
  sweeper.write(chain, set);
  std::vector<Spin> spins(shape.sites);
  return {reference::measure_chain(chain, terms, set, spins.data()), fall,
          overlap_of(before, reference::canonical_form(chain.tensor(set, 0), shape))};
}

template Relaxed relax(const Chain<double>&, const double*, std::int64_t, double);
template Relaxed relax(const Chain<std::complex<double>>&, const std::complex<double>*,
                       std::int64_t, double);

}  // namespace reprise::tebd
