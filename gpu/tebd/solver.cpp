#include "gpu/tebd/solver.hpp"

#include <vector>

#include "gpu/support/libraries.hpp"
#include "gpu/support/resources.hpp"

namespace reprise::gpu::tebd_kernels {
namespace {

cudaDataType type_of(const Squares& squares) {
  return squares.is_complex ? CUDA_C_64F : CUDA_R_64F;
}

// `measure` is given the two sizes to write, and `solve` each workspace with its size.
void with_workspace(const auto& measure, const auto& solve, cudaStream_t stream) {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  measure(&device_bytes, &host_bytes);
  const DeviceBuffer<char> on_device(static_cast<std::int64_t>(device_bytes));
  std::vector<char> on_host(host_bytes);
  solve(on_device.data(), device_bytes, on_host.data(), host_bytes);
  check(cudaStreamSynchronize(stream));
}

}  // namespace

Solver::Solver(cudaStream_t stream)
    : stream_(stream),
      handle_(make_handle(cusolverDnCreate, cusolverDnDestroy)),
      params_(make_handle(cusolverDnCreateParams, cusolverDnDestroyParams)) {
  check(cusolverDnSetStream(handle_.get(), stream));
}

void Solver::eigenpairs(const Squares& squares) const {
  const auto call = [&](auto routine, auto... rest) {
    check(routine(handle_.get(), params_.get(), CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER,
                  squares.side, type_of(squares), squares.matrices, squares.side, CUDA_R_64F,
                  squares.values, type_of(squares), rest..., squares.count));
  };
  with_workspace([&](auto... sizes) { call(cusolverDnXsyevBatched_bufferSize, sizes...); },
                 [&](auto... work) { call(cusolverDnXsyevBatched, work..., squares.faults); },
                 stream_);
}

// By QR iteration. The faster gesvdp perturbs a matrix that is all but singular, as these are.
void Solver::left_singular_pairs(const Squares& squares, void* vectors) const {
  const std::int64_t n = squares.side;
  const cudaDataType type = type_of(squares);
  const auto call = [&](auto routine, std::int64_t i, auto... rest) {
    const std::int64_t offset = i * n * n * (squares.is_complex ? 16 : 8);
    check(routine(handle_.get(), params_.get(), 'S', 'N', n, n, type,
                  static_cast<char*>(squares.matrices) + offset, n, CUDA_R_64F,
                  squares.values + i * n, type, static_cast<char*>(vectors) + offset, n, type,
                  nullptr, n, type, rest...));
  };
  with_workspace([&](auto... sizes) { call(cusolverDnXgesvd_bufferSize, 0, sizes...); },
                 [&](auto... work) {
                   for (std::int64_t i = 0; i < squares.count; ++i)
                     call(cusolverDnXgesvd, i, work..., squares.faults + i);
                 },
                 stream_);
}

}  // namespace reprise::gpu::tebd_kernels
