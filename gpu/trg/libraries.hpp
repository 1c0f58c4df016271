// cuBLAS and cuSOLVER, checked and owned. All matrices are column-major.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/support/download.hpp"
#include "gpu/support/resources.hpp"

struct cublasContext;
struct cusolverDnContext;

namespace reprise::gpu::trg_kernels {

template <class T>
struct Operand {
  T* data = nullptr;
  std::int64_t leading = 0;
  std::int64_t stride = 0;  // From one matrix of a batch to the next.
  bool transposed = false;
};

struct Product {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;
  std::int64_t batch = 1;
};

class Blas {
 public:
  explicit Blas(cudaStream_t stream);

  cudaStream_t stream() const { return stream_; }

  // C = A B. Any size may be zero.
  template <class T>
  void multiply(Product size, Operand<const T> a, Operand<const T> b, Operand<T> c) const;
  // The lower triangle of C = A A^T, for a square A.
  template <class T>
  void outer_square(std::int64_t size, const T* a, T* c) const;
  // It waits for the stream.
  template <class T>
  double largest_magnitude(const T* values, std::int64_t count) const;
  template <class T>
  void scale(T* values, std::int64_t count, double factor) const;

 private:
  cudaStream_t stream_;
  std::shared_ptr<cublasContext> handle_;
};

// Of one symmetric matrix, in descending order. The vectors are on the device.
struct Eigenpairs {
  std::vector<double> values;
  const double* vectors = nullptr;
  std::int64_t stride = 0;  // From one vector to the next.
};

// All eigenpairs of a positive semidefinite matrix, whose place the vectors take. Both wait for the
// stream, and allocate a few more such matrices when they first meet a size.
class DenseSolver {
 public:
  explicit DenseSolver(cudaStream_t stream);

  Eigenpairs by_eigendecomposition(double* matrix, std::int64_t size);
  Eigenpairs by_svd(double* matrix, std::int64_t size);

 private:
  double* workspace(std::int64_t count);
  std::vector<double> values_if_converged(const double* values, std::int64_t size) const;

  cudaStream_t stream_;
  std::shared_ptr<cusolverDnContext> handle_;
  DeviceBuffer<int> info_{1};
  DeviceBuffer<double> workspace_;
};

}  // namespace reprise::gpu::trg_kernels
