#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <tuple>

#include "gpu/support/launch.hpp"
#include "gpu/support/libraries.hpp"
#include "gpu/trg/libraries.hpp"

namespace reprise::gpu::trg_kernels {
namespace {

using std::int64_t;

template <class T, class Single, class Double>
auto routine_for(Single for_float, Double for_double) {
  return std::get<std::is_same_v<T, double> ? 1 : 0>(std::tuple(for_float, for_double));
}

}  // namespace

Blas::Blas(cudaStream_t stream)
    : stream_(stream), handle_(make_handle(cublasCreate, cublasDestroy)) {
  check(cublasSetStream(handle_.get(), stream));
}

template <class T>
void Blas::multiply(Product size, Operand<const T> a, Operand<const T> b, Operand<T> c) const {
  if (size.rows == 0 || size.columns == 0 || size.batch == 0) return;
  // Matrices that lie side by side make one wide product, which reads A once.
  if (a.stride == 0 && !b.transposed && b.stride == b.leading * size.columns &&
      c.stride == c.leading * size.columns) {
    size = {size.rows, size.columns * size.batch, size.depth};
  }
  const T one = 1;
  const T zero = 0;
  const cublasOperation_t form_a = a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t form_b = b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  b.leading = std::max<int64_t>(b.leading, 1);  // Demanded even of an empty matrix.
  if (size.batch == 1) {                        // Only this form splits a long sum among blocks.
    return check(routine_for<T>(cublasSgemm_64, cublasDgemm_64)(
        handle_.get(), form_a, form_b, size.rows, size.columns, size.depth, &one, a.data, a.leading,
        b.data, b.leading, &zero, c.data, c.leading));
  }
  check(routine_for<T>(cublasSgemmStridedBatched_64, cublasDgemmStridedBatched_64)(
      handle_.get(), form_a, form_b, size.rows, size.columns, size.depth, &one, a.data, a.leading,
      a.stride, b.data, b.leading, b.stride, &zero, c.data, c.leading, c.stride, size.batch));
}

template <class T>
void Blas::outer_square(int64_t size, const T* a, T* c) const {
  if (size == 0) return;
  const T one = 1;
  const T zero = 0;
  check(routine_for<T>(cublasSsyrk_64, cublasDsyrk_64)(handle_.get(), CUBLAS_FILL_MODE_LOWER,
                                                       CUBLAS_OP_N, size, size, &one, a, size,
                                                       &zero, c, size));
}

template <class T>
double Blas::largest_magnitude(const T* values, int64_t count) const {
  int64_t from_one = 0;
  check(
      routine_for<T>(cublasIsamax_64, cublasIdamax_64)(handle_.get(), count, values, 1, &from_one));
  return std::abs(
      download(values + std::clamp<int64_t>(from_one - 1, 0, count - 1), 1, stream_)[0]);
}

template <class T>
void Blas::scale(T* values, int64_t count, double factor) const {
  const auto rounded = static_cast<T>(factor);
  check(routine_for<T>(cublasSscal_64, cublasDscal_64)(handle_.get(), count, &rounded, values, 1));
}

DenseSolver::DenseSolver(cudaStream_t stream)
    : stream_(stream), handle_(make_handle(cusolverDnCreate, cusolverDnDestroy)) {
  check(cusolverDnSetStream(handle_.get(), stream));
}

Eigenpairs DenseSolver::by_eigendecomposition(double* matrix, int64_t size) {
  const auto call = [&](auto routine, double* values, auto... rest) {
    check(routine(handle_.get(), nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, size,
                  CUDA_R_64F, matrix, size, CUDA_R_64F, values, CUDA_R_64F, rest...));
  };
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  call(cusolverDnXsyevd_bufferSize, nullptr, &device_bytes, &host_bytes);
  const int64_t work_count = ceil_div(device_bytes, sizeof(double));
  double* work = workspace(work_count + size);
  std::vector<char> host_work(host_bytes);
  call(cusolverDnXsyevd, work + work_count, work, device_bytes, host_work.data(), host_bytes,
       info_.data());
  std::vector<double> values = values_if_converged(work + work_count, size);
  std::ranges::reverse(values);
  return {values, matrix + size * (size - 1), -size};
}

// gesvdj is what PyTorch's SVD calls on a GPU.
Eigenpairs DenseSolver::by_svd(double* matrix, int64_t size) {
  const auto settings = make_handle(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo);
  const auto n = static_cast<int>(size);
  const auto call = [&](auto routine, double* values, double* u, double* v, auto... rest) {
    check(routine(handle_.get(), CUSOLVER_EIG_MODE_VECTOR, 1, n, n, matrix, n, values, u, n, v, n,
                  rest..., settings.get()));
  };
  int work_count = 0;
  call(cusolverDnDgesvdj_bufferSize, nullptr, nullptr, nullptr, &work_count);
  double* work = workspace(work_count + 2 * size * size + size);
  double* u = work + work_count;
  double* v = u + size * size;
  double* values = v + size * size;
  call(cusolverDnDgesvdj, values, u, v, work, work_count, info_.data());
  // V is a product of rotations, so it is orthonormal at any rank.
  check(
      cudaMemcpyAsync(matrix, v, size * size * sizeof(double), cudaMemcpyDeviceToDevice, stream_));
  return {values_if_converged(values, size), matrix, size};
}

double* DenseSolver::workspace(int64_t count) {
  if (count > workspace_.size()) {
    workspace_ = {};  // Freed first, so that both never have to fit.
    workspace_ = DeviceBuffer<double>(count);
  }
  return workspace_.data();
}

std::vector<double> DenseSolver::values_if_converged(const double* values, int64_t size) const {
  if (download(info_.data(), 1, stream_)[0] != 0) {
    throw std::runtime_error("cuSOLVER did not converge on a matrix of size " +
                             std::to_string(size));
  }
  return download(values, size, stream_);
}

#define REPRISE_INSTANTIATE(T)                                                                 \
  template void Blas::multiply(Product, Operand<const T>, Operand<const T>, Operand<T>) const; \
  template void Blas::outer_square(int64_t, const T*, T*) const;                               \
  template double Blas::largest_magnitude(const T*, int64_t) const;                            \
  template void Blas::scale(T*, int64_t, double) const;
REPRISE_INSTANTIATE(float)
REPRISE_INSTANTIATE(double)

}  // namespace reprise::gpu::trg_kernels
