#pragma once

#include <memory>

#include "reference/support/dense.hpp"
#include "reference/support/pack.hpp"
#include "reference/svd/batch.hpp"

namespace reprise::svd {

// A tall matrix Q, and its products with square ones. Each call is one pass over the rows, which
// the threads share in parts that depend on the shape alone.
template <class T>
class Tall {
 public:
  // Q starts as the first matrix of `a`, which is only read.
  Tall(const Matrices<const T>& a, int rows, int columns);

  // Q^H Q.
  Matrix<T> gram();
  // Q <- (Q + diag(nudge)) R^-1, for an upper triangular R with a real diagonal. `nudge` may be
  // empty. It returns the new Q^H Q.
  Matrix<T> divide(const Matrix<T>& r, const Vector<Real<T>>& nudge);
  // Writes Q W, or its conjugate, to the first matrix of `out`.
  void multiply(const Matrix<T>& w, const Matrices<T>& out, bool conjugates);

 private:
  using Packs = std::unique_ptr<Pack<Real<T>>[]>;  // NOLINT(modernize-avoid-c-arrays)

  Packs allocate(std::int64_t blocks) const;
  void for_blocks(const auto& visit);
  Matrix<T> gram_after(const auto& change);

  Matrices<const T> a_;
  int rows_;
  int columns_;
  int width_;  // Real columns, in whole tiles.
  int pitch_;  // Packs from one column of a block to the next.
  std::int64_t blocks_;
  std::int64_t blocks_per_part_;
  Packs kept_;  // Q's blocks, from the first division on.
  bool is_divided_ = false;
};

}  // namespace reprise::svd
