// cuSOLVER, for what is past the tuned SVD's reach or where it is the slower.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

struct cusolverDnContext;
struct cusolverDnParams;

namespace reprise::gpu::tebd_kernels {

// Square column-major matrices on the device, one after another, with the place for their results.
struct Squares {
  std::int64_t count;
  std::int64_t side;
  bool is_complex;  // Of FP64.
  void* matrices;   // They are overwritten.
  double* values;   // (count, side)
  int* faults;      // Zero for each matrix that converged.
};

// Both calls allocate their workspace, and wait for the stream.
class Solver {
 public:
  explicit Solver(cudaStream_t stream);

  // Of Hermitian matrices, whose place the vectors take. The values ascend.
  void eigenpairs(const Squares& squares) const;
  // The values descend, and `vectors` has the shape of the matrices.
  void left_singular_pairs(const Squares& squares, void* vectors) const;

 private:
  cudaStream_t stream_;
  std::shared_ptr<cusolverDnContext> handle_;
  std::shared_ptr<cusolverDnParams> params_;
};

}  // namespace reprise::gpu::tebd_kernels
