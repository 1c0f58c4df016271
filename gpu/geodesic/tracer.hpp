// Ray tracing in curved spacetime. All pointers are to device memory. Every call only queues work,
// needs no scratch memory, and gives the same bits each time.
#pragma once

#include <cuda_runtime_api.h>

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::gpu {

// A ray for each pixel of each frame. Method::separated throws unless the metric has a kerr_spin().
void trace_rays(const geodesic::Metric& metric, const geodesic::Scene& scene,
                const geodesic::Tables& tables, const geodesic::Integrator& integrator,
                const geodesic::Maps& maps, cudaStream_t stream);

// `image` is [frame][row][column][colour]. The arithmetic is FP32.
void shade_rays(const geodesic::Scene& scene, const geodesic::Tables& tables,
                const geodesic::Maps& maps, std::uint8_t* image, cudaStream_t stream);

// Equatorial rays, from infinity to infinity.
struct Beam {
  std::int64_t rays = 0;
  double capture_radius = 0;  // The innermost photon orbit.
  const double* impacts = nullptr;
  std::uint8_t* fates = nullptr;
  double* angles = nullptr;
};

void deflect_rays(const geodesic::Metric& metric, const geodesic::Integrator& integrator,
                  const Beam& beam, cudaStream_t stream);

}  // namespace reprise::gpu
