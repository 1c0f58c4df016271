// Stands in for the toolkit's header of this name: a block, and the tiles of a warp.
#pragma once
#pragma clang system_header

namespace cooperative_groups {

struct thread_block {
  __device__ void sync() const { __syncthreads(); }
  __device__ unsigned thread_rank() const { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __device__ unsigned size() const { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ unsigned num_threads() const { return size(); }
  __device__ dim3 group_index() const { return blockIdx; }
  __device__ dim3 thread_index() const { return threadIdx; }
  __device__ dim3 group_dim() const { return blockDim; }
};

template <unsigned Size, class Parent = void>
struct thread_block_tile {
  __device__ void sync() const {}
  __device__ unsigned thread_rank() const { return thread_block().thread_rank() % Size; }
  __device__ unsigned meta_group_rank() const { return thread_block().thread_rank() / Size; }
  __device__ unsigned meta_group_size() const { return thread_block().size() / Size; }
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  template <class T> __device__ T shfl(T value, int lane) const { return __shfl_sync(~0U, value, lane, Size); }
  template <class T> __device__ T shfl_up(T value, unsigned by) const { return __shfl_up_sync(~0U, value, by, Size); }
  template <class T> __device__ T shfl_down(T value, unsigned by) const { return __shfl_down_sync(~0U, value, by, Size); }
  template <class T> __device__ T shfl_xor(T value, int by) const { return __shfl_xor_sync(~0U, value, by, Size); }
};

struct grid_group {
  __device__ void sync() const { __syncthreads(); }
  __device__ size_t block_rank() const { return (size_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __device__ size_t thread_rank() const { return block_rank() * thread_block().size() + thread_block().thread_rank(); }
  __device__ size_t size() const { return size_t{gridDim.x} * gridDim.y * gridDim.z * thread_block().size(); }
  __device__ size_t num_threads() const { return size(); }
};

template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return min(a, b); } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return max(a, b); } };
template <unsigned Size, class T, class Combine>
__device__ T reduce(const thread_block_tile<Size>& tile, T value, Combine combine) {
  for (int by = Size / 2; by > 0; by /= 2) value = combine(value, tile.shfl_xor(value, by));
  return value;
}

__device__ inline grid_group this_grid() { return {}; }
__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned Size, class Group> __device__ thread_block_tile<Size> tiled_partition(const Group&) { return {}; }
template <class Group> __device__ void sync(const Group& group) { group.sync(); }

}  // namespace cooperative_groups
