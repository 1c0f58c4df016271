// A model's grid as kernels see it. In 2D the frozen axis is the middle one, so that every grid has
// x first, and rows along its last axis.
#pragma once

#include <cmath>
#include <numbers>

#include "gpu/support/kernel.cuh"
#include "reference/gpe/model.hpp"

namespace reprise::gpu::gpe_kernels {

using std::int64_t;

struct Side {
  char name;
  int points;
  double spacing;
  double frequency;

  __device__ double position(int i) const { return (i - (points >> 1)) * spacing; }

  __device__ double trap(int i) const {
    const double scaled = frequency * position(i);
    return 0.5 * scaled * scaled;
  }

  // Simpson's rule, with a parabola of its own for the last interval.
  __device__ double weight(int i) const {
    if (points == 1) return 1;
    const int to_end = points - 1 - i;
    int twelfths = i % 2 == 1 ? 16 : 8;
    if (i == 0) twelfths = 4;
    if (to_end == 2) twelfths = 15;
    if (to_end == 1) twelfths = 12;
    if (to_end == 0) twelfths = 5;
    return twelfths * (spacing * (1.0 / 12));
  }
};

using Site = std::array<int, 3>;

struct Mesh {
  explicit Mesh(const gpe::Model& model)
      : time_step(model.time_step),
        contact_scale(model.is_planar()
                          ? std::numbers::inv_sqrtpi / std::numbers::sqrt2 / model.frozen_width
                          : 1) {
    for (int a = 0; a < 3; ++a) {
      const gpe::Axis& axis = model.axes[model.is_planar() && a < 2 ? 1 - a : a];
      sides[a] = {axis.name, axis.points, axis.spacing, axis.frequency};
    }
  }

  constexpr bool is_planar() const { return sides[1].points == 1; }
  constexpr int64_t stride(int axis) const {
    return int64_t{axis < 1 ? sides[1].points : 1} * (axis < 2 ? sides[2].points : 1);
  }
  constexpr int64_t points() const { return sides[0].points * stride(0); }

  __device__ double trap(Site at) const {
    return sides[0].trap(at[0]) + sides[1].trap(at[1]) + sides[2].trap(at[2]);
  }
  __device__ double weight(Site at) const {
    return sides[0].weight(at[0]) * sides[1].weight(at[1]) * sides[2].weight(at[2]);
  }
  __device__ Site site(int64_t index) const {
    return site_in(index, sides[1].points, sides[2].points);
  }

  // In any array in C order, given its two inner sides.
  __device__ static Site site_in(int64_t index, int middle, int last) {
    const int64_t row = index / last;
    const int64_t plane = row / middle;
    return {static_cast<int>(plane), static_cast<int>(row - plane * middle),
            static_cast<int>(index - row * last)};
  }

  std::array<Side, 3> sides{};
  double time_step;
  double contact_scale;
};

template <class Body>
__global__ void for_each_index(int64_t count, Body body) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) body(index);
}

// A thread for each index.
template <class Body>
void launch_each(int64_t count, Body body, cudaStream_t stream, int threads = 256) {
  launch(for_each_index<Body>, {ceil_div(count, threads), threads}, stream, count, body);
}

}  // namespace reprise::gpu::gpe_kernels
