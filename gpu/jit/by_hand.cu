#include <algorithm>

#include "gpu/jit/by_hand.hpp"
#include "gpu/jit/examples.cuh"
#include "gpu/jit/map.hpp"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace {

using std::int64_t;

constexpr int threads = 256;
constexpr int tile_quads = 64;
constexpr int tile_rows = threads / tile_quads;

__device__ int64_t thread_number() {
  return int64_t{blockIdx.x} * threads + threadIdx.x;
}

template <class Function>
__global__ void map_quads(Function function, const float4* __restrict__ a,
                          const float4* __restrict__ b, int64_t quads, float4* result) {
  const int64_t i = thread_number();
  if (i >= quads) return;
  const float4 x = a[i];
  const float4 y = b[i];
  result[i] = {function(x.x, y.x), function(x.y, y.y), function(x.z, y.z), function(x.w, y.w)};
}

__global__ void sum_quads(SumOfQuad quad, int64_t quads, double* partial) {
  double sum = 0;
  for (int64_t i = thread_number(); i < quads; i += int64_t{gridDim.x} * threads) sum += quad(i);
  sum = block_sum(sum);
  if (threadIdx.x == 0) partial[blockIdx.x] = sum;
}

__global__ void sum_blocks(const double* partial, int blocks, double* result) {
  double sum = 0;
  for (int i = threadIdx.x; i < blocks; i += blockDim.x) sum += partial[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *result = sum;
}

struct Chip {
  float rate, gy, gx, ambient, gz;
};

__global__ void hotspot(Chip chip, const float4* __restrict__ temperature,
                        const float4* __restrict__ power, int64_t quads, int64_t height,
                        unsigned tiles_across, float4* result) {
  const int64_t x = int64_t{blockIdx.x % tiles_across} * tile_quads + threadIdx.x % tile_quads;
  const int64_t y = int64_t{blockIdx.x / tiles_across} * tile_rows + threadIdx.x / tile_quads;
  if (x >= quads || y >= height) return;
  const int64_t i = y * quads + x;
  const float4 row = temperature[i];
  const float4 above = temperature[y > 0 ? i - quads : i];
  const float4 below = temperature[y + 1 < height ? i + quads : i];
  const float4 heat = power[i];
  const auto* elements = reinterpret_cast<const float*>(temperature + i);
  const float left = elements[x > 0 ? -1 : 0];
  const float right = elements[x + 1 < quads ? 4 : 3];
  const auto next = [&](float here, float vertical, float horizontal, float watts) {
    return here + chip.rate * (watts + (vertical - 2 * here) * chip.gy +
                               (horizontal - 2 * here) * chip.gx + (chip.ambient - here) * chip.gz);
  };
  result[i] = {next(row.x, above.x + below.x, left + row.y, heat.x),
               next(row.y, above.y + below.y, row.x + row.z, heat.y),
               next(row.z, above.z + below.z, row.y + row.w, heat.z),
               next(row.w, above.w + below.w, row.z + right, heat.w)};
}

__global__ void pathfinder(const int4* __restrict__ walls, const int4* __restrict__ costs,
                           int64_t quads, int4* result) {
  const int64_t i = thread_number();
  if (i >= quads) return;
  const int4 wall = walls[i];
  const int4 cost = costs[i];
  const auto* elements = reinterpret_cast<const int*>(costs + i);
  const int left = elements[i > 0 ? -1 : 0];
  const int right = elements[i + 1 < quads ? 4 : 3];
  result[i] = {wall.x + min(left, min(cost.x, cost.y)), wall.y + min(cost.x, min(cost.y, cost.z)),
               wall.z + min(cost.y, min(cost.z, cost.w)), wall.w + min(cost.z, min(cost.w, right))};
}

}  // namespace

void run_by_hand(jit::Example example, const jit::Data& data, void* result, void* scratch,
                 cudaStream_t stream) {
  if (data.sides[2] % 4 != 0) throw std::invalid_argument("a row must be a multiple of 4");
  const auto* a = static_cast<const float4*>(data.arrays[0]);
  const auto* b = static_cast<const float4*>(data.arrays[1]);
  auto* out = static_cast<float4*>(result);
  const auto scalar = [&](int which) { return static_cast<float>(data.scalars[which]); };
  const int64_t quads = data.sides[2] / 4;
  const Grid grid{ceil_div(quads, threads), threads};
  switch (example) {
    case jit::Example::map:
      return launch(map_quads<Fused>, grid, stream, Fused{}, a, b, quads, out);
    case jit::Example::nn:
      return launch(map_quads<Distance>, grid, stream, Distance{scalar(0), scalar(1)}, a, b, quads,
                    out);
    case jit::Example::reduction: {
      const auto blocks =
          static_cast<int>(std::min<int64_t>(grid.blocks, Map::max_reducing_blocks));
      auto* partial = static_cast<double*>(scratch);
      launch(sum_quads, {blocks, threads}, stream, SumOfQuad{a, b}, quads, partial);
      return launch(sum_blocks, {1, 1024}, stream, partial, blocks, static_cast<double*>(result));
    }
    case jit::Example::hotspot: {
      const int64_t across = ceil_div(quads, tile_quads);
      return launch(hotspot, {across * ceil_div(data.sides[1], tile_rows), threads}, stream,
                    Chip{scalar(0), scalar(1), scalar(2), scalar(3), scalar(4)}, a, b, quads,
                    data.sides[1], static_cast<unsigned>(across), out);
    }
    case jit::Example::pathfinder:
      launch(pathfinder, grid, stream, static_cast<const int4*>(data.arrays[0]),
             static_cast<const int4*>(data.arrays[1]), quads, static_cast<int4*>(result));
  }
}

}  // namespace reprise::gpu
