#pragma once

#include "gpu/geodesic/tracer.hpp"

namespace reprise::gpu::geodesic_kernels {

// What the kernel of deflect_rays takes.
struct Beam {
  std::int64_t rays = 0;
  double capture_radius = 0;
  const double* impacts = nullptr;
  std::uint8_t* fates = nullptr;
  double* angles = nullptr;
};

}  // namespace reprise::gpu::geodesic_kernels
