// The kernels of a map or a reduction. This is compiled at run time, between the constants that
// map.cpp writes and the definition of formula().

constexpr int threads = 256;

struct Arguments {
  Integer depth, height, length;
  Integer tiles, tiles_across, tiles_down;
  void* result;
  Total* partial;
  const void* arrays[array_count + 1];
  double scalars[scalar_count + 1];
};

struct Site {
  Integer z, y, x;
};

// It moves in loads and stores of up to 16 bytes.
template <class T, int Count>
struct alignas(sizeof(T) * Count < 16 ? sizeof(T) * Count : 16) Pack {
  T values[Count];
};

// Where a position past an edge leads, or -1 for nowhere.
__device__ inline Integer within(Integer position, Integer side) {
  if (boundary == Boundary::clamp) return max(0LL, min(position, side - 1));
  if (position >= 0 && position < side) return position;
  return boundary == Boundary::periodic ? remainder_of(position, side) : -1;
}

// A thread's elements of one row. Their neighbours along it are mostly among them, so only those at
// the two ends are loaded apart.
template <class T, int Parts, int Width>
struct Row {
  const T* start = nullptr;
  Integer x, length;
  Pack<T, Width * Parts> own{};

  __device__ Row(const Arguments& in, int array, Site site, int dz, int dy)
      : x(site.x), length(in.length) {
    const Integer z = dz == 0 ? site.z : within(site.z + dz, in.depth);
    const Integer y = dy == 0 ? site.y : within(site.y + dy, in.height);
    if (boundary == Boundary::zero && (z < 0 || y < 0)) return;
    start = static_cast<const T*>(in.arrays[array]) + (z * in.height + y) * length * Parts;
    own = *reinterpret_cast<const Pack<T, Width * Parts>*>(start + x * Parts);
  }

  __device__ T operator()(int lane, int part) const {
    if (lane >= 0 && lane < Width) return own.values[lane * Parts + part];
    const Integer along = within(x + lane, length);
    if (boundary == Boundary::zero && (start == nullptr || along < 0)) return 0;
    return start[along * Parts + part];
  }
};

template <int Width>
__device__ __forceinline__ Pack<Result, Width * parts> formula(const Arguments& in, Site site);

// A tile has a pack for each thread of a block. Calls use(results, position) with this thread's.
template <class Use>
__device__ __forceinline__ void take_tile(const Arguments& in, unsigned tile, Use use) {
  Site site{0, 0, (Integer{tile} * threads + threadIdx.x) * width};
  if constexpr (!is_one_row) {
    const unsigned across = in.tiles_across;
    const unsigned down = in.tiles_down;
    site = {tile / across / down, Integer{tile / across % down} * blockDim.y + threadIdx.y,
            (Integer{tile % across} * blockDim.x + threadIdx.x) * width};
    if (site.y >= in.height) return;
  }
  const Integer position = (site.z * in.height + site.y) * in.length + site.x;
  if (site.x + width <= in.length) return use(formula<width>(in, site), position);
#pragma unroll 1
  for (; is_one_row && site.x < in.length; ++site.x) use(formula<1>(in, site), site.x);
}

#if !REDUCES

extern "C" __global__ void __launch_bounds__(threads) map(const Arguments in) {
  take_tile(in, blockIdx.x, [&]<class Results>(Results results, Integer position) {
    *reinterpret_cast<Results*>(static_cast<Result*>(in.result) + position * parts) = results;
  });
}

#else

// The order of the additions is fixed, so every run gives the same bits.
struct Totals {
  Total values[parts];

  __device__ Totals() {
    for (Total& value : values) value = first_total;
  }

  __device__ void add(int part, Total value) {
    Total& total = values[part];
    total = reduction == Reduction::min   ? least(total, value)
            : reduction == Reduction::max ? greatest(total, value)
                                          : total + value;
  }

  // True for the one thread that then has the block's totals.
  __device__ bool gather() {
    __shared__ Total of_warps[parts][threads / 32];
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    for (int part = 0; part < parts; ++part) {
      for (int mask = 16; mask > 0; mask /= 2) add(part, __shfl_xor_sync(~0U, values[part], mask));
      if (thread % 32 == 0) of_warps[part][thread / 32] = values[part];
    }
    __syncthreads();
    for (int part = 0; thread == 0 && part < parts; ++part) {
      for (int warp = 1; warp < threads / 32; ++warp) add(part, of_warps[part][warp]);
    }
    return thread == 0;
  }
};

extern "C" __global__ void __launch_bounds__(threads) map(const Arguments in) {
  Totals totals;
#pragma unroll 1
  for (unsigned tile = blockIdx.x; tile < in.tiles; tile += gridDim.x) {
    take_tile(in, tile, [&]<int Count>(Pack<Result, Count> results, Integer) {
#pragma unroll
      for (int i = 0; i < Count; ++i) totals.add(i % parts, results.values[i]);
    });
  }
  if (!totals.gather()) return;
  for (int part = 0; part < parts; ++part)
    in.partial[blockIdx.x * parts + part] = totals.values[part];
}

// `tiles` is here the number of blocks that made totals.
extern "C" __global__ void __launch_bounds__(threads) finish(const Arguments in) {
  Totals totals;
#pragma unroll 8
  for (int block = threadIdx.x; block < in.tiles; block += threads) {
    for (int part = 0; part < parts; ++part) totals.add(part, in.partial[block * parts + part]);
  }
  if (!totals.gather()) return;
  for (int part = 0; part < parts; ++part) {
    static_cast<Total*>(in.result)[part] =
        totals.values[part] / (reduction == Reduction::mean ? in.depth * in.height * in.length : 1);
  }
}

#endif
