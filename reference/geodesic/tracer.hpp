// The serial ray tracer. Method::separated throws where as_kerr_newman() is empty.
#pragma once

#include "reference/geodesic/metrics.hpp"
#include "reference/geodesic/rays.hpp"
#include "reference/geodesic/scene.hpp"

namespace reprise::geodesic {

// `pixel` counts through all frames.
Hit trace(const Metric& metric, const Scene& scene, const Tables& tables,
          const Integrator& integrator, std::int64_t pixel);
// The same, of any photon that arrives with unit energy.
Hit trace(const Metric& metric, const Scene& scene, const Tables& tables,
          const Integrator& integrator, const Particle& photon);

// So many rays are worth a thread's while, if it takes them one at a time.
constexpr std::int64_t rays_per_part(Method method) {
  return method == Method::separated ? 128 : 8;
}

// Traces and shades that pixel, into its place in the maps and in `image`.
void render_pixel(const Metric& metric, const Scene& scene, const Tables& tables,
                  const Integrator& integrator, const Maps& maps, std::span<std::uint8_t> image,
                  std::int64_t pixel);

// A negative impact parameter is retrograde. `capture_radius` is the innermost photon orbit.
Deflection deflect(const Metric& metric, const Integrator& integrator, double capture_radius,
                   double impact);

// How far a ray of Hamilton's equations ends from what it should conserve.
struct Drift {
  double hamiltonian = 0;  // Relative to its terms.
  double carter = 0;       // Relative to j^2 + E^2; 0 where as_kerr_newman() is empty.
};

Drift drift(const Metric& metric, const Scene& scene, const Tables& tables,
            const Integrator& integrator, std::int64_t pixel);

}  // namespace reprise::geodesic

// The calls of gpu/geodesic/tracer.hpp, on the threads of reference/support/threads.hpp.
namespace reprise::reference {

void trace_rays(const geodesic::Metric& metric, const geodesic::Scene& scene,
                const geodesic::Tables& tables, const geodesic::Integrator& integrator,
                const geodesic::Maps& maps);

void shade_rays(const geodesic::Scene& scene, const geodesic::Tables& tables,
                const geodesic::Maps& maps, std::span<std::uint8_t> image);

void deflect_rays(const geodesic::Rays& rays, const geodesic::Metric& metric,
                  const geodesic::Integrator& integrator, double capture_radius);

}  // namespace reprise::reference
