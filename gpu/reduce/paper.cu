// With J the 16 x 16 matrix of ones and M_1 ... M_R tiles of 256 inputs, one warp computes
//   C = J M_1 + ... + J M_R    every row of C holds the 16 column sums
//   S = C J                    every entry of S is the sum of all 256 R inputs
// The variants differ in how they combine the warps' sums.
#include <cuda_fp16.h>
#include <mma.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "gpu/reduce/paper.hpp"
#include "gpu/support/error.hpp"
#include "gpu/support/launch.hpp"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace {

namespace wmma = nvcuda::wmma;
using reduce::Design;
using reduce::tile_side;
using reduce::tile_size;

template <class Use>
using Operand = wmma::fragment<Use, tile_side, tile_side, tile_side, __half, wmma::row_major>;
template <class T>
using Accumulator = wmma::fragment<wmma::accumulator, tile_side, tile_side, tile_side, T>;

constexpr int tile_alignment = 32;

__device__ __half value_or_zero(const __half* values, std::int64_t count, std::int64_t i) {
  return i < count ? values[i] : __float2half(0);
}

// The sum of `chain` tiles from values[first], with S in type Sum. C is always FP16.
template <class Sum>
__device__ Sum chain_sum(const __half* values, std::int64_t count, std::int64_t first, int chain) {
  extern __shared__ __align__(tile_alignment) __half staging_tiles[];
  __half* staging = staging_tiles + warp_index() * tile_size;

  Operand<wmma::matrix_a> left;
  Operand<wmma::matrix_b> right;
  Accumulator<__half> column_sums;
  wmma::fill_fragment(left, __float2half(1));
  wmma::fill_fragment(column_sums, __float2half(0));

  const bool aligned = reinterpret_cast<std::uintptr_t>(values + first) % tile_alignment == 0;
  if (aligned && first + chain * tile_size <= count) {
    for (int tile = 0; tile < chain; ++tile) {
      wmma::load_matrix_sync(right, values + first + tile * tile_size, tile_side);
      wmma::mma_sync(column_sums, left, right, column_sums);
    }
  } else {
    // A tile load can be neither masked nor misaligned, so go through a zero-padded copy.
    for (int tile = 0; tile < chain; ++tile) {
      for (int i = lane_index(); i < tile_size; i += warp_size) {
        staging[i] = value_or_zero(values, count, first + tile * tile_size + i);
      }
      __syncwarp();
      wmma::load_matrix_sync(right, staging, tile_side);
      wmma::mma_sync(column_sums, left, right, column_sums);
      __syncwarp();
    }
  }

  // An accumulator becomes an operand only by way of memory.
  wmma::store_matrix_sync(staging, column_sums, tile_side, wmma::mem_row_major);
  __syncwarp();
  wmma::load_matrix_sync(left, staging, tile_side);
  wmma::fill_fragment(right, __float2half(1));
  Accumulator<Sum> total;
  wmma::fill_fragment(total, Sum(0.0F));
  wmma::mma_sync(total, left, right, total);
  return total.x[0];
}

__device__ std::int64_t warp_in_grid() {
  return std::int64_t{blockIdx.x} * (blockDim.x / warp_size) + warp_index();
}

__global__ void warp_shuffle_kernel(const __half* values, std::int64_t count, float* result) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const float total = sum_over_warps<float>(warp_sum(value_or_zero(values, count, i)));
  if (threadIdx.x == 0) atomicAdd(result, __half2float(__float2half(total)));
}

__global__ void single_pass_kernel(const __half* values, std::int64_t count, int chain,
                                   float* result) {
  const std::int64_t first = warp_in_grid() * chain * tile_size;
  const float total = sum_over_warps(chain_sum<float>(values, count, first, chain));
  if (threadIdx.x == 0) atomicAdd(result, total);
}

// A block's share of the input starts with its tiles, which keeps them aligned.
__global__ void split_kernel(const __half* values, std::int64_t count, int tile_warps,
                             int block_share, float* result) {
  const std::int64_t first = std::int64_t{blockIdx.x} * block_share;
  float warp_total = 0;
  if (warp_index() < tile_warps) {
    warp_total = chain_sum<float>(values, count, first + warp_index() * tile_size, 1);
  } else {
    const std::int64_t i = first + tile_warps * (tile_size - warp_size) + threadIdx.x;
    warp_total = warp_sum(value_or_zero(values, count, i));
  }
  const float total = sum_over_warps(warp_total);
  if (threadIdx.x == 0) atomicAdd(result, total);
}

// One level of the recurrence. The level that is left with one sum writes the result.
template <class Value, class Partial>
__global__ void recurrence_kernel(const Value* values, std::int64_t count, int chain,
                                  Partial* partials, float* result) {
  const int warp_share = chain * tile_size;
  const std::int64_t first = warp_in_grid() * warp_share;
  if (first > 0 && first >= count) return;

  Partial total(0.0F);
  if constexpr (std::is_same_v<Value, __half>) {
    total = chain_sum<Partial>(values, count, first, chain);
  } else {
    for (int i = lane_index(); i < warp_share && first + i < count; i += warp_size) {
      total += values[first + i];
    }
    total = warp_sum(total);
  }
  if (lane_index() != 0) return;
  if (count <= warp_share) {
    *result = total;
  } else {
    partials[warp_in_grid()] = total;
  }
}

void validate(std::int64_t count, const Design& design) {
  if (count < 0) throw std::invalid_argument("sum: count is negative");
  if (design.block < warp_size || design.block > 1024 || design.block % warp_size != 0) {
    throw std::invalid_argument("sum: block must be a multiple of 32 from 32 to 1024");
  }
  if (design.chain < 1 || design.chain > reduce::max_chain) {
    throw std::invalid_argument("sum: chain must be from 1 to 256");
  }
  if (!(design.shuffle_fraction >= 0 && design.shuffle_fraction <= 1)) {
    throw std::invalid_argument("sum: shuffle_fraction must be from 0 to 1");
  }
}

unsigned blocks_for(std::int64_t count, std::int64_t block_share) {
  const std::int64_t blocks = std::max<std::int64_t>(1, ceil_div(count, block_share));
  if (blocks > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("sum: too many values for blocks this small");
  }
  return blocks;
}

std::size_t staging_bytes(const Design& design) {
  return sizeof(__half) * tile_size * design.warps();
}

const __half* as_half(const Float16* values) {
  return reinterpret_cast<const __half*>(values);
}

// Rounded up to whole tiles, so that the second buffer is aligned too.
std::int64_t partials_capacity(std::int64_t count, const Design& design) {
  return ceil_div(ceil_div(count, design.chain * tile_size), tile_size) * tile_size;
}

template <class Partial>
void recur(const __half* values, std::int64_t count, const Design& design, float* result,
           void* scratch, cudaStream_t stream) {
  const int warp_share = design.chain * tile_size;
  auto* written = static_cast<Partial*>(scratch);
  Partial* spare = written + partials_capacity(count, design);
  const auto launch_level = [&](const auto* source) {
    recurrence_kernel<<<blocks_for(count, warp_share * design.warps()), design.block,
                        staging_bytes(design), stream>>>(source, count, design.chain, written,
                                                         result);
    check_launch();
    return ceil_div(count, warp_share);
  };
  count = launch_level(values);
  while (count > 1) {
    std::swap(written, spare);
    count = launch_level(spare);
  }
}

}  // namespace

void warp_shuffle_sum(std::span<const Float16> all, float* result, const Design& design,
                      cudaStream_t stream) {
  const Float16* values = all.data();
  const std::int64_t count = std::ssize(all);
  validate(count, design);
  check(cudaMemsetAsync(result, 0, sizeof(float), stream));
  warp_shuffle_kernel<<<blocks_for(count, design.block), design.block, 0, stream>>>(as_half(values),
                                                                                    count, result);
  check_launch();
}

void single_pass_sum(std::span<const Float16> all, float* result, const Design& design,
                     cudaStream_t stream) {
  const Float16* values = all.data();
  const std::int64_t count = std::ssize(all);
  validate(count, design);
  check(cudaMemsetAsync(result, 0, sizeof(float), stream));
  const unsigned blocks = blocks_for(count, design.warps() * design.chain * tile_size);
  single_pass_kernel<<<blocks, design.block, staging_bytes(design), stream>>>(
      as_half(values), count, design.chain, result);
  check_launch();
}

void split_sum(std::span<const Float16> all, float* result, const Design& design,
               cudaStream_t stream) {
  const Float16* values = all.data();
  const std::int64_t count = std::ssize(all);
  validate(count, design);
  check(cudaMemsetAsync(result, 0, sizeof(float), stream));
  const int tile_warps = design.warps() - design.shuffle_warps();
  const int block_share = tile_warps * tile_size + design.shuffle_warps() * warp_size;
  split_kernel<<<blocks_for(count, block_share), design.block, staging_bytes(design), stream>>>(
      as_half(values), count, tile_warps, block_share, result);
  check_launch();
}

std::int64_t recurrence_scratch_bytes(std::int64_t count, const Design& design) {
  validate(count, design);
  const std::int64_t first_level = partials_capacity(count, design);
  return (first_level + partials_capacity(first_level, design)) * std::int64_t{sizeof(float)};
}

void recurrence_sum(std::span<const Float16> all, float* result, const Design& design,
                    Partials partials, void* scratch, cudaStream_t stream) {
  const Float16* values = all.data();
  const std::int64_t count = std::ssize(all);
  validate(count, design);
  if (partials == Partials::fp16) {
    recur<__half>(as_half(values), count, design, result, scratch, stream);
  } else {
    recur<float>(as_half(values), count, design, result, scratch, stream);
  }
}

}  // namespace reprise::gpu
