#include "reference/support/lapack.hpp"

#include <algorithm>
#include <complex>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>

// NOLINTBEGIN(readability-identifier-naming): LAPACKE's own names
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
// NOLINTEND(readability-identifier-naming)
#include <lapacke.h>

extern "C" void openblas_set_num_threads(int threads);

namespace reprise::lapack {
namespace {

using Complex = std::complex<double>;
template <class T>
using Eigenvalues = std::optional<Vector<Real<T>>>;

// The one of four routines, in LAPACK's order s, d, c, z, that takes T.
template <class T, class... Routines>
auto routine_for(Routines... routines) {
  stay_on_calling_thread();
  return std::get<(is_complex_v<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0)>(
      std::tuple(routines...));
}

void require_success(const char* routine, int info) {
  if (info == 0) return;
  throw std::runtime_error(std::string("LAPACK's ") + routine + " returned " +
                           std::to_string(info));
}

// gesdd's own steps, but its reflectors are multiplied out one by one. It would apply them in
// blocks, for which OpenBLAS takes a lock at every real column, and at these sizes threads queue
// for that.
template <class T>
std::optional<Svd<T>> svd_without_locks(Matrix<T> a) {
  const auto m = static_cast<int>(a.rows());
  const auto n = static_cast<int>(a.cols());
  const T largest = a.cwiseAbs().maxCoeff();
  if (!(largest > 0x1p-32 && largest < 0x1p32)) return std::nullopt;
  const auto gebrd = routine_for<T>(LAPACKE_sgebrd, LAPACKE_dgebrd);
  const auto bdsdc = routine_for<T>(LAPACKE_sbdsdc, LAPACKE_dbdsdc);
  const auto orgbr = routine_for<T>(LAPACKE_sorgbr, LAPACKE_dorgbr);
  Vector<T> s(n), above(n), tau_left(n), tau_right(n);
  Matrix<T> u(n, n), v_adjoint(n, n);
  require_success("gebrd", gebrd(LAPACK_COL_MAJOR, m, n, a.data(), m, s.data(), above.data(),
                                 tau_left.data(), tau_right.data()));
  if (bdsdc(LAPACK_COL_MAJOR, 'U', 'I', n, s.data(), above.data(), u.data(), n, v_adjoint.data(), n,
            nullptr, nullptr) != 0)
    return std::nullopt;
  Matrix<T> right = a.topRows(n);
  require_success("orgbr",
                  orgbr(LAPACK_COL_MAJOR, 'P', n, n, m, right.data(), n, tau_right.data()));
  require_success("orgbr", orgbr(LAPACK_COL_MAJOR, 'Q', m, n, n, a.data(), m, tau_left.data()));
  return Svd<T>{a * u, std::move(s), (v_adjoint * right).transpose()};
}

}  // namespace

void stay_on_calling_thread() {
  [[maybe_unused]] static const bool configured = [] {
    openblas_set_num_threads(1);
    LAPACKE_set_nancheck(0);
    return true;
  }();
}

template <class T>
Svd<T> svd(const Matrix<T>& a, bool vectors) {
  if constexpr (!is_complex_v<T>) {
    const bool wide = a.rows() < a.cols();
    if (vectors && std::min(a.rows(), a.cols()) > 32 && std::max(a.rows(), a.cols()) <= 128) {
      if (auto found = svd_without_locks<T>(wide ? Matrix<T>(a.transpose()) : a)) {
        if (wide) found->u.swap(found->v);
        return *std::move(found);
      }
    }
  }
  const auto m = static_cast<int>(a.rows());
  const auto n = static_cast<int>(a.cols());
  const int k = std::min(m, n);
  const int kept = vectors ? k : 1;
  const char job = vectors ? 'S' : 'N';
  // Each has a spare column: OpenBLAS 0.3.21's complex gemv reads one element past a row's end.
  Matrix<T> work(m, n + 1);
  work.leftCols(n) = a;
  Matrix<T> u(m, kept + 1);
  Vector<Real<T>> s(k);
  Matrix<T> v_adjoint(kept, n + 1);
  const auto gesdd = routine_for<T>(LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd);
  if (gesdd(LAPACK_COL_MAJOR, job, m, n, work.data(), m, s.data(), u.data(), m, v_adjoint.data(),
            kept) != 0) {
    // Divide and conquer is known to give up on a few matrices that QR iteration solves.
    const auto gesvd =
        routine_for<T>(LAPACKE_sgesvd, LAPACKE_dgesvd, LAPACKE_cgesvd, LAPACKE_zgesvd);
    Vector<Real<T>> unconverged(k);
    work.leftCols(n) = a;
    require_success("gesvd", gesvd(LAPACK_COL_MAJOR, job, job, m, n, work.data(), m, s.data(),
                                   u.data(), m, v_adjoint.data(), kept, unconverged.data()));
  }
  if (!vectors) return {.s = std::move(s)};
  return {u.leftCols(k), std::move(s), v_adjoint.leftCols(n).adjoint()};
}

template <class T>
Matrix<T> orthonormal_basis(Matrix<T> a) {
  const auto m = static_cast<int>(a.rows());
  const auto n = static_cast<int>(a.cols());
  Vector<T> tau(n);
  const auto geqrf = routine_for<T>(nullptr, LAPACKE_dgeqrf, nullptr, LAPACKE_zgeqrf);
  const auto orgqr = routine_for<T>(nullptr, LAPACKE_dorgqr, nullptr, LAPACKE_zungqr);
  require_success("geqrf", geqrf(LAPACK_COL_MAJOR, m, n, a.data(), m, tau.data()));
  require_success("orgqr", orgqr(LAPACK_COL_MAJOR, m, n, n, a.data(), m, tau.data()));
  return a;
}

template <class T>
Eigenvalues<T> diagonalise(Matrix<T>& a, bool vectors) {
  const auto n = static_cast<int>(a.rows());
  const auto heevd = routine_for<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
  a.conservativeResize(n, n + 1);  // OpenBLAS's complex gemv reads past a row's end.
  Vector<Real<T>> values(n);
  const int info = heevd(LAPACK_COL_MAJOR, vectors ? 'V' : 'N', 'L', n, a.data(), n, values.data());
  a.conservativeResize(n, n);
  return info == 0 ? std::optional(values) : std::nullopt;
}

Matrix<Complex> exponential(Matrix<Complex> h, Complex z) {
  const auto n = static_cast<int>(h.rows());
  Vector<double> energies(n);
  const auto heev = routine_for<Complex>(nullptr, nullptr, nullptr, LAPACKE_zheev);
  require_success("heev", heev(LAPACK_COL_MAJOR, 'V', 'L', n, h.data(), n, energies.data()));
  const Vector<Complex> factors = (z * energies.cast<Complex>()).array().exp();
  return (h * factors.asDiagonal()).lazyProduct(h.adjoint());
}

#define REPRISE_INSTANTIATE(T)                 \
  template Svd<T> svd(const Matrix<T>&, bool); \
  template Eigenvalues<T> diagonalise(Matrix<T>&, bool);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)
template Matrix<double> orthonormal_basis(Matrix<double>);
template Matrix<Complex> orthonormal_basis(Matrix<Complex>);

}  // namespace reprise::lapack
