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

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned Size, class Group> __device__ thread_block_tile<Size> tiled_partition(const Group&) { return {}; }
template <class Group> __device__ void sync(const Group& group) { group.sync(); }

}  // namespace cooperative_groups
