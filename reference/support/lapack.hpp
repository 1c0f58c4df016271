// Factorisations by LAPACK, on the calling thread alone. Each throws std::runtime_error on failure.
#pragma once

#include <optional>

#include "reference/support/dense.hpp"

namespace reprise::lapack {

// Stops OpenBLAS from starting threads of its own. The calls below do so by themselves, and several
// threads may make them at once.
void stay_on_calling_thread();

// A = u diag(s) v^H, in economy size, with s descending.
template <class T>
struct Svd {
  Matrix<T> u;
  Vector<Real<T>> s;
  Matrix<T> v;
};

template <class T>
Svd<T> svd(const Matrix<T>& a, bool vectors = true);

// The thin Q of A = Q R, for A that is not wide. T is double or std::complex<double>.
template <class T>
Matrix<T> orthonormal_basis(Matrix<T> a);

// The eigenvalues of a Hermitian matrix in ascending order, from its lower triangle. It becomes the
// vectors, if they are asked for. On failure this one gives no values, and does not throw.
template <class T>
std::optional<Vector<Real<T>>> diagonalise(Matrix<T>& a, bool vectors = true);

// exp(z H) for a Hermitian H.
Matrix<std::complex<double>> exponential(Matrix<std::complex<double>> h, std::complex<double> z);

}  // namespace reprise::lapack
