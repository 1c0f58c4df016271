// What this card can do at best: kernels that use one resource and nothing else.
#include <algorithm>
#include <limits>

#include "gpu/support/launch.hpp"
#include "gpu/support/resources.hpp"
#include "gpu/support/warp.cuh"
#include "harness/core/device/device.hpp"
#include "harness/core/device/instruments.hpp"

namespace reprise::harness {
namespace {

using gpu::check;

constexpr int threads = 256;
constexpr int chains = 8;  // Independent, to hide the latency of each operation.
constexpr int rounds = 8192;
constexpr int tries = 5;
constexpr std::int64_t max_memory_bytes = std::int64_t{4} << 30;
constexpr std::int64_t max_upload_bytes = std::int64_t{128} << 20;

// Varied bits: a card moves zeros with less power, and sometimes faster.
__global__ void write_kernel(uint4* vectors, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  const auto bits = static_cast<unsigned>(i) * 0x9e3779b9U;
  if (i < count) vectors[i] = {bits, bits * 3, bits * 5, bits * 7};
}

template <class T>
__global__ void multiply_add_kernel(T factor, T term, T* results) {
  T values[chains];
  for (int chain = 0; chain < chains; ++chain) values[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (T& value : values) {
      // The compiler would fold integer steps with a fixed factor into one.
      value = std::is_integral_v<T> ? value * value + term : value * factor + term;
    }
  }
  T total = 0;
  for (const T value : values) total += value;
  results[blockIdx.x * threads + threadIdx.x] = total;
}

// Each step is 16 x 8 x 4 multiply-adds a warp.
__global__ void tensor_kernel([[maybe_unused]] double factor, double* results) {
  double d[chains / 2][4] = {};
#if __CUDA_ARCH__ >= 800
  const double a = factor * threadIdx.x;
#pragma unroll 4
  for (int round = 0; round < rounds / 4; ++round) {
#pragma unroll
    for (double(&c)[4] : d) {
#if __CUDA_ARCH__ >= 900
      asm volatile(
          "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%5}, "
          "{%0,%1,%2,%3};"
          : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
          : "d"(a), "d"(factor));
#else
      asm volatile(
          "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%5}, {%0,%1};\n"
          "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%5}, {%2,%3};"
          : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
          : "d"(a), "d"(factor));
#endif
    }
  }
#endif
  double total = 0;
  for (const double(&c)[4] : d) total += c[0] + c[1] + c[2] + c[3];
  results[blockIdx.x * threads + threadIdx.x] = total;
}

template <class Queue>
double best_rate(double amount, const Queue& queue) {
  const gpu::Event start = gpu::make_event();
  const gpu::Event stop = gpu::make_event();
  float best = std::numeric_limits<float>::infinity();
  for (int attempt = 0; attempt < tries; ++attempt) {
    queue();  // Keeps the card busy while the timed call is queued.
    check(cudaEventRecord(start.get()));
    queue();
    gpu::check_launch();
    check(cudaEventRecord(stop.get()));
    check(cudaEventSynchronize(stop.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
    best = std::min(best, milliseconds);
  }
  return amount / (best * 1e-3);
}

void measure_memory(ByResource& ceilings) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  const gpu::DeviceBuffer<uint4> memory(std::min<std::int64_t>(max_memory_bytes, free / 2) / 16);
  const std::int64_t bytes = memory.size() * 16;
  ceilings[resource::write] = best_rate(bytes, [&] {
    write_kernel<<<gpu::ceil_div(memory.size(), threads), threads>>>(memory.data(), memory.size());
  });
  ceilings[resource::read] = best_rate(bytes, [&] { queue_read(memory.data(), bytes, nullptr); });

  const std::int64_t upload_bytes = std::min(bytes, max_upload_bytes);
  const gpu::Pinned<char> host = gpu::make_pinned<char>(upload_bytes);
  check(cudaMemcpy(host.get(), memory.data(), upload_bytes, cudaMemcpyDeviceToHost));
  ceilings[resource::upload] = best_rate(upload_bytes, [&] {
    check(cudaMemcpyAsync(memory.data(), host.get(), upload_bytes, cudaMemcpyHostToDevice));
  });
}

template <class T>
double multiply_adds_per_second(T factor, T term) {
  const int blocks = gpu::blocks_per_wave(threads);
  const gpu::DeviceBuffer<T> results(blocks * threads);
  return best_rate(1.0 * results.size() * chains * rounds,
                   [&] { multiply_add_kernel<<<blocks, threads>>>(factor, term, results.data()); });
}

void measure_fp64_tensor(ByResource& ceilings) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, tensor_kernel));
  if (compiled.ptxVersion < 80) return;
  const int blocks = 4 * gpu::blocks_per_wave(threads);
  const gpu::DeviceBuffer<double> results(blocks * threads);
  const double steps = 1.0 * results.size() / gpu::warp_size * (chains / 2.0) * (rounds / 4.0);
  ceilings[resource::fp64_tensor] = best_rate(
      2 * 16 * 8 * 4 * steps, [&] { tensor_kernel<<<blocks, threads>>>(0.37, results.data()); });
}

}  // namespace

ByResource measure_ceilings() {
  ByResource ceilings;
  measure_memory(ceilings);
  ceilings[resource::fp32] = 2 * multiply_adds_per_second(0.999F, 0.37F);
  ceilings[resource::fp64] = 2 * multiply_adds_per_second(0.999, 0.37);
  ceilings[resource::integer] = multiply_adds_per_second(0U, 12345U);
  measure_fp64_tensor(ceilings);
  return ceilings;
}

}  // namespace reprise::harness
