// The kernel that the in_*.py files have too, as a library.
#include "include/reprise_port.h"

namespace {

constexpr int threads = 256;

__global__ void scale(const float* x, float* y, int64_t n) {
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

}  // namespace

extern "C" int launch_scale(const void* x, void* y, int64_t n, void* stream) {
  scale<<<(n + threads - 1) / threads, threads, 0, static_cast<cudaStream_t>(stream)>>>(
      static_cast<const float*>(x), static_cast<float*>(y), n);
  return cudaGetLastError();
}

const reprise_port* reprise_get_port() {
  const auto run = [](const reprise_call* call, void* /*state*/) {
    const reprise_array* x = reprise_input(call, "x");
    return launch_scale(x->data, reprise_output(call, "y")->data, x->count, call->stream);
  };
  static const reprise_port port{REPRISE_PORT_VERSION, REPRISE_DEVICE, 0, nullptr, run, nullptr};
  return &port;
}
