#include "gpu/support/kernel.cuh"
#include "harness/workloads/svd/gram_peer.hpp"

namespace reprise::harness::svd_adapter {
namespace {

constexpr int threads = 256;
constexpr int span = 8 * threads;  // Of a column, for one block.

template <class R>
__global__ void take_roots(R* values, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < count) values[i] = sqrt(max(-values[i], R{0}));
}

template <class R>
__global__ void divide_columns(const R* values, R* columns, std::int64_t length, unsigned spans) {
  const std::int64_t column = blockIdx.x / spans;
  const std::int64_t first = std::int64_t{blockIdx.x % spans} * span + threadIdx.x;
  const R factor = 1 / values[column];
  for (int offset = 0; offset < span; offset += threads) {
    if (first + offset < length) columns[column * length + first + offset] *= factor;
  }
}

}  // namespace

template <class R>
void take_roots_and_divide(R* values, std::int64_t count, R* columns, std::int64_t length,
                           cudaStream_t stream) {
  gpu::launch(take_roots<R>, {gpu::ceil_div(count, threads), threads}, stream, values, count);
  const auto spans = static_cast<unsigned>(gpu::ceil_div(length, span));
  gpu::launch(divide_columns<R>, {count * spans, threads}, stream, values, columns, length, spans);
}

template void take_roots_and_divide(float*, std::int64_t, float*, std::int64_t, cudaStream_t);
template void take_roots_and_divide(double*, std::int64_t, double*, std::int64_t, cudaStream_t);

}  // namespace reprise::harness::svd_adapter
