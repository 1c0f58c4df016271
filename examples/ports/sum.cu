// A port of reduce as a shared library:
//   nvcc -O3 -arch=native -shared -Xcompiler -fPIC -I include -o sum.so examples/ports/sum.cu
//   scripts/run validate reduce --port ./sum.so
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "reprise_port.h"

namespace {

constexpr int threads = 256;
constexpr int64_t most_blocks = 1024;

// Each block writes the sum of its share of the values.
template <class T>
__global__ void sum_kernel(const T* values, int64_t count, double* sums) {
  __shared__ double partial[threads];
  double sum = 0;
  for (int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads) {
    sum += static_cast<double>(values[i]);
  }
  partial[threadIdx.x] = sum;
  for (int half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// Allocation belongs here, where it is not timed.
int set_up(const reprise_call* /*call*/, void** block_sums) {
  return cudaMalloc(block_sums, most_blocks * sizeof(double));
}

int run(const reprise_call* call, void* block_sums) {
  const reprise_array* values = reprise_input(call, "values");
  auto* sum = static_cast<double*>(reprise_output(call, "sum")->data);
  auto* sums = static_cast<double*>(block_sums);
  auto* stream = static_cast<cudaStream_t>(call->stream);
  const int64_t blocks = std::min(values->count / threads + 1, most_blocks);
  const auto sum_blocks = [&](const auto* typed) {
    sum_kernel<<<blocks, threads, 0, stream>>>(typed, values->count, sums);
  };

  const std::string_view dtype = values->dtype;
  if (dtype == "f16") {
    sum_blocks(static_cast<const __half*>(values->data));
  } else if (dtype == "f32") {
    sum_blocks(static_cast<const float*>(values->data));
  } else {
    sum_blocks(static_cast<const double*>(values->data));
  }
  sum_kernel<<<1, threads, 0, stream>>>(sums, blocks, sum);
  return cudaGetLastError();
}

void tear_down(void* block_sums) {
  if (cudaFree(block_sums) != cudaSuccess) std::fputs("cannot free the block sums\n", stderr);
}

}  // namespace

const reprise_port* reprise_get_port() {
  static const reprise_port port{REPRISE_PORT_VERSION, REPRISE_DEVICE, 0, set_up, run, tear_down};
  return &port;
}
