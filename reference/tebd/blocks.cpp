#include "reference/tebd/blocks.hpp"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "reference/support/lapack.hpp"

namespace reprise::reference {
namespace {

// Under these, finding the blocks of a product costs more than it saves, and so does LAPACK.
constexpr Eigen::Index least_depth_in_blocks = 48;
constexpr Eigen::Index largest_for_eigen = 32;

struct Block {
  std::vector<int> rows;
  std::vector<int> columns;
};

// The rows and columns that entries other than zero connect.
template <class T>
std::vector<Block> blocks_of(const Matrix<T>& a) {
  std::vector<int> parents(a.cols());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](int column) {
    while (parents[column] != column) column = parents[column] = parents[parents[column]];
    return column;
  };
  std::vector<int> first_columns(a.rows(), -1);
  for (int column = 0; column < a.cols(); ++column) {
    for (int row = 0, joined = column; row < a.rows(); ++row) {
      if (a(row, column) == T{}) continue;
      int& first = first_columns[row];
      if (first < 0) first = column;
      if (first == joined) continue;
      joined = first;
      parents[root_of(column)] = root_of(joined);
    }
  }
  std::vector<Block> blocks(a.cols());
  for (int row = 0; row < a.rows(); ++row) {
    if (first_columns[row] >= 0) blocks[root_of(first_columns[row])].rows.push_back(row);
  }
  for (int column = 0; column < a.cols(); ++column)
    blocks[root_of(column)].columns.push_back(column);
  std::erase_if(blocks, [](const Block& block) { return block.rows.empty(); });
  return blocks;
}

template <class T>
Spectrum<T> of_one_block(const Matrix<T>& a, bool by_gram) {
  if (!by_gram) {
    auto [u, s, v] = lapack::svd(a);
    return {std::move(s), std::move(v)};
  }
  // Of -A^H A, whose values ascend as the singular values descend.
  Matrix<T> gram = Matrix<T>::Zero(a.cols(), a.cols());
  gram.template selfadjointView<Eigen::Lower>().rankUpdate(a.adjoint(), -1);
  Spectrum<T> found = eigenpairs(gram);
  found.values = (-found.values.head(std::min(a.rows(), a.cols()))).cwiseMax(0).cwiseSqrt().eval();
  return found;
}

}  // namespace

template <class T>
Matrix<T> times(const Matrix<T>& a, const Matrix<T>& b, tebd::Method method) {
  if (method != tebd::Method::blocks || a.cols() < least_depth_in_blocks) return a * b;
  Matrix<T> product = Matrix<T>::Zero(a.rows(), b.cols());
  for (const auto& [rows, inner] : blocks_of(a)) {
    std::vector<int> columns;
    for (int column = 0; column < b.cols(); ++column) {
      if (std::ranges::any_of(inner, [&](int k) { return b(k, column) != T{}; }))
        columns.push_back(column);
    }
    product(rows, columns) = times<T>(a(rows, inner), b(inner, columns), tebd::Method::plain);
  }
  return product;
}

template <class T>
Spectrum<T> eigenpairs(const Matrix<T>& h) {
  if (h.rows() <= largest_for_eigen) {
    const Eigen::SelfAdjointEigenSolver<Matrix<T>> solver(h);
    return {solver.eigenvalues(), solver.eigenvectors()};
  }
  Matrix<T> vectors = h;
  auto values = lapack::diagonalise(vectors);
  if (!values) throw std::runtime_error("LAPACK's heevd did not converge");
  return {std::move(*values), std::move(vectors)};
}

template <class T>
Spectrum<T> right_singular_pairs(const Matrix<T>& a, const tebd::ChainShape& shape, bool by_gram) {
  if (shape.method != tebd::Method::blocks) return of_one_block(a, by_gram);
  struct Value {
    double value;
    std::size_t block;
    Eigen::Index index;
  };
  const std::vector<Block> blocks = blocks_of(a);
  std::vector<Matrix<T>> vectors;
  std::vector<Value> all;
  for (const auto& [rows, columns] : blocks) {
    Spectrum<T> own = of_one_block<T>(a(rows, columns), by_gram);
    for (Eigen::Index i = 0; i < own.values.size(); ++i)
      all.push_back({own.values[i], vectors.size(), i});
    vectors.push_back(std::move(own.vectors));
  }
  if (all.empty()) return of_one_block(a, by_gram);

  // A cut between equal values keeps whole vectors of some blocks, so Sz stays definite.
  std::ranges::stable_sort(all, std::greater(), &Value::value);
  Spectrum<T> merged{Vector<double>(all.size()),
                     Matrix<T>::Zero(a.cols(), std::min<Eigen::Index>(shape.chi, std::ssize(all)))};
  for (Eigen::Index j = 0; const auto& [value, block, index] : all) {
    if (j < merged.vectors.cols())
      merged.vectors(blocks[block].columns, j) = vectors[block].col(index);
    merged.values[j++] = value;
  }
  return merged;
}

#define REPRISE_INSTANTIATE(T)                                                \
  template Matrix<T> times(const Matrix<T>&, const Matrix<T>&, tebd::Method); \
  template Spectrum<T> eigenpairs(const Matrix<T>&);                          \
  template Spectrum<T> right_singular_pairs(const Matrix<T>&, const tebd::ChainShape&, bool);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::reference
