// Ray tracing in curved spacetime. All arrays are in device memory. Every call only queues work,
// needs no scratch memory, and gives the same bits each time.
#pragma once

#include <cuda_runtime_api.h>

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/rays.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::gpu {

// A ray for each pixel of each frame. Method::separated throws where as_kerr_newman() is empty.
void trace_rays(const geodesic::Metric& metric, const geodesic::Scene& scene,
                const geodesic::Tables& tables, const geodesic::Integrator& integrator,
                const geodesic::Maps& maps, cudaStream_t stream);

// `image` is [frame][row][column][colour]. The arithmetic is FP32.
void shade_rays(const geodesic::Scene& scene, const geodesic::Tables& tables,
                const geodesic::Maps& maps, std::span<std::uint8_t> image, cudaStream_t stream);

// `capture_radius` is the metric's innermost_photon_orbit().
void deflect_rays(const geodesic::Rays& rays, const geodesic::Metric& metric,
                  const geodesic::Integrator& integrator, double capture_radius,
                  cudaStream_t stream);

}  // namespace reprise::gpu
