// The products and decompositions of a chain, by each tebd::Method. T is double or
// std::complex<double>.
//
// Where Sz is conserved, a matrix is block diagonal but for the order of its rows and columns, and
// exactly zero elsewhere. The blocks are read from those zeros, so no labels are kept beside the
// state, and a matrix without the symmetry is simply one block.
#pragma once

#include "reference/support/dense.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::reference {

// A B
template <class T>
Matrix<T> times(const Matrix<T>& a, const Matrix<T>& b, tebd::Method method);

template <class T>
struct Spectrum {
  Vector<double> values;
  Matrix<T> vectors;
};

// Of a Hermitian matrix, from its lower triangle. The values ascend.
template <class T>
Spectrum<T> eigenpairs(const Matrix<T>& h);

// All singular values, descending, and the right vectors of at least the first `shape.chi`. With
// `by_gram` they come from A^H A, which resolves them down to tebd::gram_cutoff.
template <class T>
Spectrum<T> right_singular_pairs(const Matrix<T>& a, const tebd::ChainShape& shape, bool by_gram);

}  // namespace reprise::reference
