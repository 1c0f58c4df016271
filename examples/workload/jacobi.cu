#include "gpu/support/error.hpp"
#include "jacobi.hpp"

namespace jacobi {

__global__ void sweep(const float* u, float* next, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y;
  const auto at = [=](int row, int column) {
    return std::int64_t{(row + n) % n} * n + (column + n) % n;
  };
  if (x < n)
    next[at(y, x)] = (u[at(y - 1, x)] + u[at(y + 1, x)] + u[at(y, x - 1)] + u[at(y, x + 1)]) / 4;
}

extern "C" void reprise_define_gpu(Workload& workload) {
  workload.bind("tuned", [](const Setup& setup, const Bindings& bindings) {
    return [n = static_cast<int>(setup.size), u = grid(bindings), next = swept(bindings),
            stream = bindings.stream] {
      sweep<<<dim3((n + 255) / 256, n), 256, 0, stream>>>(u.data(), next.data(), n);
      reprise::gpu::check(cudaGetLastError());
    };
  });
}

}  // namespace jacobi
