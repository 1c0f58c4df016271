// The charge of an index is the sum of the states s on one side of it, which fixes their Sz.
#include "reference/tebd/sectors.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "reference/support/lapack.hpp"
#include "reference/support/threads.hpp"
#include "reference/tebd/blocks.hpp"

namespace reprise::tebd {
namespace {

// Its root is a tenth of what the checks allow for rounding.
constexpr double rounding_weight = 1e-20;

template <class T>
bool is_sorted(const Chain<T>& chain, std::int64_t set) {
  const int d = chain.shape.d;
  std::vector<std::optional<int>> left{0};  // Empty for an index that a cut has made unreachable.
  for (int site = 0; site < chain.shape.sites; ++site) {
    std::vector<std::optional<int>> right(chain.dim(set, site + 1));
    for (int row = 0; row < d * std::ssize(left); ++row) {
      const std::optional<int> charge = left[row / d];
      const T* entry = chain.tensor(set, site) + row * chain.shape.chi;
      for (std::optional<int>& known : right) {
        if (*entry++ == T{} || !charge) continue;
        if (known && known != *charge + row % d) return false;
        known = *charge + row % d;
      }
    }
    left = std::move(right);
  }
  return true;
}

template <class T>
Matrix<T> product(const Matrix<T>& a, const Matrix<T>& b) {
  return reference::times(a, b, Method::plain);
}

// W^H diag(values) W
template <class T>
Matrix<T> in_basis(const Matrix<T>& w, const Vector<double>& values) {
  return product<T>(w.adjoint(), values.asDiagonal() * w);
}

template <class T>
struct Basis {
  Matrix<T> vectors;
  Vector<double> weights;
  Vector<double> charges;
};

// For the rows of B = U S V^H, whose columns have these charges Q. The rows' charge is
// U V^H Q V U^H, whether or not B is an isometry. Within each of its values, the weights are made
// diagonal.
template <class T>
Basis<T> sorted_basis(const Matrix<T>& b, const Vector<double>& charges,
                      const Vector<double>& weights) {
  const Eigen::Index size = b.rows();
  const auto [u, s, v] = lapack::svd(b);
  const reference::Spectrum<T> of_charge = reference::eigenpairs(in_basis(v, charges));
  Basis<T> basis{product(u, of_charge.vectors), weights, of_charge.values.array().round()};
  for (Eigen::Index first = 0, count = 0; first < size; first += count) {
    count = (basis.charges.array() == basis.charges[first]).count();
    const Matrix<T> sector = basis.vectors.middleCols(first, count);
    const reference::Spectrum<T> of_weight = reference::eigenpairs(in_basis(sector, weights));
    basis.vectors.middleCols(first, count) = product(sector, of_weight.vectors);
    basis.weights.segment(first, count) = of_weight.values.cwiseMax(weights.minCoeff());
  }
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return basis.weights[i]; });
  return {basis.vectors(Eigen::all, order), basis.weights(order).normalized(),
          basis.charges(order)};
}

template <class T>
bool sort_set(const Chain<T>& chain, std::int64_t set) {
  const int d = chain.shape.d;
  const int chi = chain.shape.chi;
  const auto padded = [&](int site) {
    return Eigen::Map<RowMajorMatrix<T>>(chain.tensor(set, site), chi, d * chi);
  };
  const auto stored_weights = [&](int cut) {
    return Eigen::Map<Vector<double>>(chain.values(set, cut), chain.dim(set, cut));
  };
  std::vector<Matrix<T>> tensors(chain.shape.sites);
  std::vector<Vector<double>> weights(chain.shape.sites);
  Basis<T> right{Matrix<T>::Ones(1, 1), {}, Vector<double>::Zero(1)};
  double may_lose = rounding_weight;

  for (int site = chain.shape.sites - 1; site >= 0; --site) {
    const int rows = chain.dim(set, site);
    const int columns = chain.dim(set, site + 1);
    // Never tall, so that U is square.
    Matrix<T> b = Matrix<T>::Zero(rows, std::max(rows, d * columns));
    Vector<double> charges = Vector<double>::Zero(b.cols());
    for (int s = 0; s < d; ++s) {
      b.middleCols(s * columns, columns) =
          product<T>(padded(site).block(0, s * chi, rows, columns), right.vectors);
      charges.segment(s * columns, columns) = right.charges.array() + s;
    }
    right = sorted_basis<T>(b, charges, stored_weights(site));
    b = product<T>(right.vectors.adjoint(), b);
    for (int column = 0; column < b.cols(); ++column) {
      for (int row = 0; row < rows; ++row) {
        if (right.charges[row] != charges[column])
          may_lose -= std::norm(right.weights[row] * std::exchange(b(row, column), T{}));
      }
    }
    if (!(may_lose > 0)) return false;
    tensors[site] = std::move(b);
    weights[site] = right.weights;
  }

  for (int site = 0; site < chain.shape.sites; ++site) {
    const int columns = chain.dim(set, site + 1);
    for (int s = 0; s < d; ++s) {
      padded(site).block(0, s * chi, chain.dim(set, site), columns) =
          tensors[site].middleCols(s * columns, columns);
    }
    stored_weights(site) = weights[site];
  }
  return true;
}

}  // namespace

template <class T>
bool sort_into_sectors(const Chain<T>& chain) {
  std::atomic<bool> are_sorted = true;
  parallel_for(chain.shape.sets, [&](std::int64_t set) {
    if (!is_sorted(chain, set) && !sort_set(chain, set)) are_sorted = false;
  });
  return are_sorted;
}

template bool sort_into_sectors(const Chain<double>&);
template bool sort_into_sectors(const Chain<std::complex<double>>&);

}  // namespace reprise::tebd
