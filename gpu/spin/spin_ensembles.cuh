// A noise has a memory, so a thread takes a whole realisation, and a block a batch of them. Only
// the outputs that are kept reach global memory. This is compiled at run time.

// Every thread gets the block's sums, over `count`. They are added in a fixed order.
__device__ __forceinline__ void average(double (&values)[3], int count) {
  __shared__ double of_warps[spin_threads / 32][3];
  __syncthreads();  // The last call's sums have been read.
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    for (int distance = 16; distance > 0; distance /= 2)
      values[axis] += __shfl_xor_sync(~0U, values[axis], distance);
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32][axis] = values[axis];
  }
  __syncthreads();
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    double sum = 0;
    for (int warp = 0; 32 * warp < count; ++warp) sum += of_warps[warp][axis];
    values[axis] = sum / count;
  }
}

struct Moments {
  double means[3];
  double variances[3];
};

// Of the states of the block's first `count` threads.
__device__ __forceinline__ Moments moments_of(const Complex (&state)[levels], int count) {
  Complex raised = conj(state[0]) * state[1];
  if (levels == 3) raised = 1.4142135623730951 * (raised + conj(state[1]) * state[levels - 1]);
  const double own[] = {raised.re, raised.im,
                        (norm(state[0]) - norm(state[levels - 1])) * (levels - 1) / 2};
  const bool counts = threadIdx.x < count;
  Moments moments;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) moments.means[axis] = counts ? own[axis] : 0;
  average(moments.means, count);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const double gap = counts ? own[axis] - moments.means[axis] : 0;
    moments.variances[axis] = gap * gap;
  }
  average(moments.variances, count);
  return moments;
}

extern "C" __global__ void __launch_bounds__(spin_threads)
    propagate(const __grid_constant__ SpinArguments in) {
  const Integer member = blockIdx.x / in.blocks;
  const Integer first = blockIdx.x % in.blocks * spin_threads;
  const int count = in.realisations - first < spin_threads ? in.realisations - first : spin_threads;
  const bool is_used = threadIdx.x < count;
  const Integer row = member * in.realisations + first + threadIdx.x;
  const Integer times = in.intervals + 1;
  Realisation noise(in, member, first + threadIdx.x);
  Group product = Group::identity();
#pragma unroll 1
  for (Integer time = 0; time < times; ++time) {
    if (time > 0 && is_used) product = propagate_part(in, member, time - 1, 0, noise) * product;
    const bool is_last = time == in.intervals;
    if (is_used && in.states) store_state(in, product, in.states, row * times + time);
    if (is_used && is_last && in.final_state) store_state(in, product, in.final_state, row);
    if (!is_last && !in.moments) continue;

    Complex state[levels];
    store_state(in, product, state, 0);
    const Moments moments = moments_of(state, count);
    if (threadIdx.x != 0) continue;
    if (in.moments) static_cast<Moments*>(in.moments)[blockIdx.x * times + time] = moments;
    if (is_last && in.final_moments) static_cast<Moments*>(in.final_moments)[blockIdx.x] = moments;
  }
}
