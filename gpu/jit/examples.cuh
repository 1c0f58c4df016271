// The element-wise examples, for our hand-written kernels and for CUB's.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace reprise::gpu {

struct Fused {
  __device__ float operator()(float a, float b) const { return -a * b - a / (1 + b * b); }
};

struct Distance {
  float y;
  float x;

  __device__ float operator()(float latitude, float longitude) const {
    return sqrtf((latitude - y) * (latitude - y) + (longitude - x) * (longitude - x));
  }
};

struct SumOfQuad {
  const float4* a;
  const float4* b;

  __device__ double operator()(std::int64_t i) const {
    const float4 x = a[i];
    const float4 y = b[i];
    constexpr Fused term;
    return double{term(x.x, y.x)} + term(x.y, y.y) + term(x.z, y.z) + term(x.w, y.w);
  }
};

}  // namespace reprise::gpu
