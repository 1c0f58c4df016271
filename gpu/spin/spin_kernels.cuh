// Every interval's propagator at once, and then a scan over them. This is compiled at run time.

#if PAPER

extern "C" __global__ void propagate(const __grid_constant__ SpinArguments in) {
  const Integer i = Integer{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= in.members * in.intervals) return;
  static_cast<Matrix*>(in.propagators)[i] =
      propagate_part(in, i / in.intervals, i % in.intervals, 0).matrix();
}

#else

// That of the lane which is `distance` lower, or the identity if there is none in this `width`.
__device__ __forceinline__ Group from_below(Group own, int distance, int width = 32) {
  const Group identity = Group::identity();
  const bool has_none = threadIdx.x % width < distance;
  auto* numbers = reinterpret_cast<double*>(&own);
#pragma unroll
  for (int i = 0; i < sizeof(Group) / sizeof(double); ++i) {
    const double other = __shfl_up_sync(~0U, numbers[i], distance);
    numbers[i] = has_none ? reinterpret_cast<const double*>(&identity)[i] : other;
  }
  return own;
}

// The product over the block's earlier threads. Later factors stand on the left.
__device__ __forceinline__ Group product_before(Group own) {
  __shared__ Group of_warps[spin_threads / 32];
#pragma unroll 1
  for (int distance = 1; distance < 32; distance *= 2) own = own * from_below(own, distance);
  if (threadIdx.x % 32 == 31) of_warps[threadIdx.x / 32] = own;
  own = from_below(own, 1);
  __syncthreads();
#pragma unroll 1
  for (int warp = threadIdx.x / 32; warp-- > 0;) own = own * of_warps[warp];
  return own;
}

extern "C" __global__ void __launch_bounds__(spin_threads)
    propagate(const __grid_constant__ SpinArguments in) {
  const unsigned blocks = in.blocks;
  const int parts = in.parts;
  const Integer member = blockIdx.x / blocks;
  const Integer interval =
      Integer{blockIdx.x % blocks} * (spin_threads / parts) + threadIdx.x / parts;
  const int part = threadIdx.x % parts;
  Group own = Group::identity();
  if (interval < in.intervals) own = propagate_part(in, member, interval, part);
#pragma unroll 1
  for (int distance = 1; distance < parts; distance *= 2)
    own = own * from_below(own, distance, parts);

  const bool has_interval = interval < in.intervals && part == parts - 1;
  const Integer i = member * in.intervals + interval;
  if (!has_interval) own = Group::identity();
  if (has_interval && in.propagators) static_cast<Matrix*>(in.propagators)[i] = own.matrix();
  own = own * product_before(own);
  if (has_interval && in.states) static_cast<Group*>(in.prefixes)[i] = own;
  if (threadIdx.x == spin_threads - 1) static_cast<Group*>(in.totals)[blockIdx.x] = own;
}

// A block for each member.
extern "C" __global__ void __launch_bounds__(spin_threads)
    link(const __grid_constant__ SpinArguments in) {
  Group* totals = static_cast<Group*>(in.totals) + blockIdx.x * in.blocks;
  const Integer first = in.blocks * threadIdx.x / spin_threads;
  const Integer past = in.blocks * (threadIdx.x + 1) / spin_threads;
  Group product = Group::identity();
  for (Integer i = first; i < past; ++i) product = totals[i] * product;
  product = product_before(product);
  for (Integer i = first; i < past; ++i) {
    const Group total = totals[i];
    totals[i] = product;
    product = total * product;
  }
  if (threadIdx.x == spin_threads - 1) store_state(in, product, in.final_state, blockIdx.x);
}

// A thread for each state.
extern "C" __global__ void __launch_bounds__(spin_threads)
    spread(const __grid_constant__ SpinArguments in) {
  const Integer i = Integer{blockIdx.x} * spin_threads + threadIdx.x;
  const Integer member = i / (in.intervals + 1);
  const Integer interval = i % (in.intervals + 1) - 1;
  if (member >= in.members) return;
  Group product = Group::identity();
  if (interval >= 0) {
    product = static_cast<const Group*>(in.prefixes)[member * in.intervals + interval] *
              static_cast<const Group*>(
                  in.totals)[member * in.blocks + interval * in.parts / spin_threads];
  }
  store_state(in, product, in.states, i);
  if (interval == in.intervals - 1) store_state(in, product, in.final_state, member);
}

#endif
