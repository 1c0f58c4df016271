// Sums across a warp and a block. The order is fixed, so results repeat bit for bit.
#pragma once

namespace reprise::gpu {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

__device__ inline int lane_index() {
  return threadIdx.x % warp_size;
}
__device__ inline int warp_index() {
  return threadIdx.x / warp_size;
}

// Every lane gets the sum over its aligned group of `Width` lanes.
template <int Width = warp_size, class T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int offset = Width / 2; offset > 0; offset /= 2) {
    value = value + __shfl_xor_sync(all_lanes, value, offset);
  }
  return value;
}

// Adds up one value per warp, taken from its lane 0; the first warp gets the result.
// A second call in the same kernel needs a barrier before it.
template <class T>
__device__ T sum_over_warps(T warp_value) {
  __shared__ T warp_values[warp_size];
  if (lane_index() == 0) warp_values[warp_index()] = warp_value;
  __syncthreads();
  if (warp_index() != 0) return T{};
  return warp_sum(threadIdx.x < blockDim.x / warp_size ? warp_values[threadIdx.x] : T{});
}

template <class T>
__device__ T block_sum(T value) {
  return sum_over_warps(warp_sum(value));
}

}  // namespace reprise::gpu
