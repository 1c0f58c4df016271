// A library port of reduce for FP64, on the GPU. FAULT in the environment names what it does wrong.
#include <cstdlib>
#include <string>

#include "reprise_port.h"

namespace {

const char* const chosen = std::getenv("FAULT");
const std::string fault = chosen == nullptr ? "" : chosen;

constexpr int blocks = 1024;
constexpr int threads = 256;
constexpr long long straggling_cycles = 4000000;

// A worker process sets up one port at a time.
cudaStream_t other_stream = nullptr;
int calls = 0;
__device__ double total;

__global__ void add_kernel(const double* values, int64_t count) {
  double sum = 0;
  for (int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads)
    sum += values[i];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset);
  if (threadIdx.x % 32 == 0 && sum != 0) atomicAdd(&total, sum);
}

__global__ void clear_kernel(long long delay_cycles) {
  for (const long long start = clock64(); clock64() - start < delay_cycles;) {
  }
  total = 0;
}

__global__ void answer_kernel(double* sum) {
  *sum = total;
}

// These leave the sum right, as what they read is not used.
__device__ double unused;

__global__ void racing_kernel() {
  __shared__ double slots[threads];
  slots[threadIdx.x] = threadIdx.x;
  if (slots[threads - 1 - threadIdx.x] == 0.5) unused = 1;
}

__global__ void peeking_kernel(const double* place) {
  unused = *place;
}

cudaError_t persist(const reprise_array* values, cudaStream_t stream) {
  int device = 0;
  int most = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (error == cudaSuccess)
    error = cudaDeviceGetAttribute(&most, cudaDevAttrMaxPersistingL2CacheSize, device);
  if (error == cudaSuccess) error = cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, most);
  cudaStreamAttrValue attribute{};
  attribute.accessPolicyWindow = {values->data, values->count * sizeof(double), 1,
                                  cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  return error != cudaSuccess
             ? error
             : cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &attribute);
}

int set_up(const reprise_call* call, void** /*state*/) {
  const reprise_array* values = reprise_input(call, "values");
  if (std::string(values->dtype) != "f64") return REPRISE_UNSUPPORTED;
  calls = 0;
  if (fault == "persists") return persist(values, static_cast<cudaStream_t>(call->stream));
  return cudaStreamCreateWithFlags(&other_stream, cudaStreamNonBlocking);
}

int run(const reprise_call* call, void* /*state*/) {
  const bool strays = fault == "other-stream";
  cudaStream_t stream = strays ? other_stream : static_cast<cudaStream_t>(call->stream);
  const reprise_array* input = reprise_input(call, "values");
  auto* values = static_cast<double*>(input->data);
  auto* sum = static_cast<double*>(reprise_output(call, "sum")->data);
  ++calls;

  if (fault == "writes-nothing") return REPRISE_OK;
  if (fault == "races") racing_kernel<<<1, threads, 0, stream>>>();
  if (fault == "reads-past-input") peeking_kernel<<<1, 1, 0, stream>>>(values + input->count);
  if (fault == "reads-unwritten") peeking_kernel<<<1, 1, 0, stream>>>(sum);
  if (calls == 1 || (fault != "replays" && fault != "wrong-later")) {
    clear_kernel<<<1, 1, 0, stream>>>(strays ? straggling_cycles : 0);
  }
  if (calls == 1 || fault != "replays")
    add_kernel<<<blocks, threads, 0, stream>>>(values, input->count);
  answer_kernel<<<1, 1, 0, stream>>>(fault == "illegal-address" ? nullptr : sum);
  if (fault == "overruns") answer_kernel<<<1, 1, 0, stream>>>(sum + 1);
  if (fault == "overwrites-input") answer_kernel<<<1, 1, 0, stream>>>(values);
  return cudaGetLastError();
}

}  // namespace

const reprise_port* reprise_get_port() {
  static const reprise_port port{REPRISE_PORT_VERSION, REPRISE_DEVICE, 0, set_up, run, nullptr};
  return &port;
}
