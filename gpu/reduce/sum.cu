// A sum is bound by memory, so this kernel does little else than keep loads in flight:
//   - one full wave of blocks strides over the input, with four 16-byte loads a thread at a time;
//   - order is irrelevant to a sum, so loaded registers go straight into the tensor cores as
//     operands, with no staging in shared memory;
//   - the last block to finish adds the blocks' sums in a fixed order: one launch, nothing to
//     clear, and no floating-point atomics to make the result vary.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <stdexcept>

#include "gpu/reduce/sum.hpp"
#include "gpu/support/error.hpp"
#include "gpu/support/launch.hpp"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace {

constexpr int threads = 512;
constexpr int loads_in_flight = 4;
constexpr int vectors_per_tile = threads * loads_in_flight;
constexpr int max_blocks = 4095;

struct Scratch {
  unsigned finished_blocks;
  double block_sums[max_blocks];
};
static_assert(sizeof(Scratch) <= sum_scratch_bytes);

using Vectors = uint4[loads_in_flight];

// Tensor cores compute D += A J, with A a 16 x 16 tile of inputs and J all ones, so each row of D
// holds a row sum of A. The four lanes of a quad hold the same two rows, in d[0] and d[2].
__device__ double take_one_copy_of_each_row(const float (&d)[4]) {
  const int position = lane_index() % 4;
  return position == 0 ? d[0] : position == 1 ? d[2] : 0.0F;
}

// Tensor cores truncate, so a long chain would drift low: each tile starts again from zero.
__device__ double tile_sum(const Vectors& vectors, __half /*type*/) {
  constexpr unsigned ones = 0x3c003c00;
  float d[4] = {};
#pragma unroll
  for (const uint4& a : vectors) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%8}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(ones));
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%6,%7}, {%8}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(ones));
#endif
  }
  return take_one_copy_of_each_row(d);
}

__device__ double tile_sum(const Vectors& vectors, __nv_bfloat16 /*type*/) {
#if __CUDA_ARCH__ >= 800
  constexpr unsigned ones = 0x3f803f80;
  float d[4] = {};
#pragma unroll
  for (const uint4& a : vectors) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%8}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(ones));
  }
  return take_one_copy_of_each_row(d);
#else
  // Turing's tensor cores have no BF16, but a BF16 value is just the upper half of an FP32 one.
  const auto pair_sum = [](unsigned pair) {
    return __uint_as_float(pair << 16) + __uint_as_float(pair & 0xffff0000U);
  };
  float total = 0;
#pragma unroll
  for (const uint4& a : vectors) {
    total += (pair_sum(a.x) + pair_sum(a.y)) + (pair_sum(a.z) + pair_sum(a.w));
  }
  return total;
#endif
}

__device__ double tile_sum(const Vectors& vectors, float /*type*/) {
  const auto widen = [](unsigned bits) { return static_cast<double>(__uint_as_float(bits)); };
  double total = 0;
#pragma unroll
  for (const uint4& a : vectors) total += (widen(a.x) + widen(a.y)) + (widen(a.z) + widen(a.w));
  return total;
}

__device__ double tile_sum(const Vectors& vectors, double /*type*/) {
  double total = 0;
#pragma unroll
  for (const uint4& a : vectors) total += __hiloint2double(a.y, a.x) + __hiloint2double(a.w, a.z);
  return total;
}

template <class T>
__device__ double to_double(T value) {
  if constexpr (sizeof(T) == 2) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

// True in the one block that arrives last. The counter wraps to zero, ready for the next launch.
// Release publishes this block's sum, and acquire makes the others' visible.
__device__ bool publish_and_count(double block_total, Scratch* scratch) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    scratch->block_sums[blockIdx.x] = block_total;
    unsigned arrived_before = 0;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(arrived_before)
                 : "l"(&scratch->finished_blocks), "r"(gridDim.x - 1)
                 : "memory");
    is_last = arrived_before == gridDim.x - 1;
  }
  __syncthreads();
  return is_last;
}

// The input is `head` values, then `vectors` aligned 16-byte vectors, then `tail` values.
template <class T>
__global__ void __launch_bounds__(threads)
    sum_kernel(const T* values, int head, std::int64_t vectors, int tail, double* result,
               Scratch* scratch) {
  const auto* body = reinterpret_cast<const uint4*>(values + head);
  const std::int64_t stride = std::int64_t{gridDim.x} * vectors_per_tile;
  double total = 0;
  for (auto tile = std::int64_t{blockIdx.x} * vectors_per_tile; tile < vectors; tile += stride) {
    Vectors loaded;
#pragma unroll
    for (int load = 0; load < loads_in_flight; ++load) {
      const std::int64_t i = tile + load * threads + threadIdx.x;
      loaded[load] = i < vectors ? __ldcs(body + i) : uint4{};
    }
    total += tile_sum(loaded, T{});
  }
  if (blockIdx.x == 0) {
    const int i = threadIdx.x;
    if (i < head) total += to_double(values[i]);
    if (i < tail) total += to_double(reinterpret_cast<const T*>(body + vectors)[i]);
  }

  if (!publish_and_count(block_sum(total), scratch)) return;
  total = 0;
#pragma unroll 8
  for (unsigned block = threadIdx.x; block < gridDim.x; block += threads) {
    total += __ldcg(&scratch->block_sums[block]);
  }
  total = block_sum(total);
  if (threadIdx.x == 0) *result = total;
}

template <class T>
void launch_sum(const T* values, std::int64_t count, double* result, void* scratch,
                cudaStream_t stream) {
  if (count < 0) throw std::invalid_argument("sum: count is negative");
  constexpr std::int64_t per_vector = sizeof(uint4) / sizeof(T);
  const auto to_boundary = (0 - reinterpret_cast<std::uintptr_t>(values)) % sizeof(uint4);
  const auto head = std::min<std::int64_t>(count, to_boundary / sizeof(T));
  const std::int64_t vectors = (count - head) / per_vector;
  const std::int64_t tail = (count - head) % per_vector;
  const auto blocks = std::clamp<std::int64_t>(ceil_div(vectors, vectors_per_tile), 1,
                                               std::min(blocks_per_wave(threads), max_blocks));
  sum_kernel<<<blocks, threads, 0, stream>>>(values, head, vectors, tail, result,
                                             static_cast<Scratch*>(scratch));
  check_launch();
}

}  // namespace

void prepare_sum_scratch(void* scratch, cudaStream_t stream) {
  check(cudaMemsetAsync(scratch, 0, sizeof(Scratch::finished_blocks), stream));
}

void sum(const Float16* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream) {
  launch_sum(reinterpret_cast<const __half*>(values), count, result, scratch, stream);
}

void sum(const BFloat16* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream) {
  launch_sum(reinterpret_cast<const __nv_bfloat16*>(values), count, result, scratch, stream);
}

void sum(const float* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream) {
  launch_sum(values, count, result, scratch, stream);
}

void sum(const double* values, std::int64_t count, double* result, void* scratch,
         cudaStream_t stream) {
  launch_sum(values, count, result, scratch, stream);
}

}  // namespace reprise::gpu
