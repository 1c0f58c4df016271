#pragma once

#include "gpu/xray/shot.cuh"

namespace reprise::gpu::xray_kernels {

// The integral of the voxels along a ray, by Amanatides and Woo's traversal.
__device__ inline double through_voxels(const xray::Volume& volume, const float* voxels,
                                        const Ray& ray) {
  if (voxels == nullptr) return 0;
  const Vec from = ray.origin - volume.corner;
  Vec inverse;
  double t = ray.start;
  double end = ray.end;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    inverse[a] = 1 / copysign(fmax(fabs(ray.direction[a]), 1e-100), ray.direction[a]);
    const double near_wall = inverse[a] > 0 ? 0 : volume.sides[a] * volume.voxel;
    t = fmax(t, (near_wall - from[a]) * inverse[a]);
    end = fmin(end, (volume.sides[a] * volume.voxel - near_wall - from[a]) * inverse[a]);
  }
  if (t >= end) return 0;

  Vec next;
  std::array<int, 3> left;  // Walls before the volume's own.
  std::array<int64_t, 3> steps;
  int64_t stride = 1;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const int cell = min(max(__double2int_rd(fma(t, ray.direction[a], from[a]) / volume.voxel), 0),
                         volume.sides[a] - 1);
    const bool rises = inverse[a] > 0;
    next[a] = ((cell + rises) * volume.voxel - from[a]) * inverse[a];
    left[a] = rises ? volume.sides[a] - 1 - cell : cell;
    steps[a] = rises ? stride : -stride;
    voxels += cell * stride;
    stride *= volume.sides[a];
  }
  for (double sum = 0;;) {
    const double exit = fmin(fmin(next[0], next[1]), fmin(next[2], end));
    sum = fma(*voxels, exit - t, sum);
    t = exit;
    if (!(t < end)) return sum;
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      if (next[a] != exit) continue;
      if (left[a]-- == 0) return sum;
      next[a] += volume.voxel * fabs(inverse[a]);
      voxels += steps[a];
    }
  }
}

}  // namespace reprise::gpu::xray_kernels
