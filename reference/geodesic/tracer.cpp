#include "reference/geodesic/tracer.hpp"

#include <algorithm>

#include "reference/geodesic/follow.hpp"
#include "reference/geodesic/generic_path.hpp"
#include "reference/geodesic/observer.hpp"
#include "reference/geodesic/separated_path.hpp"
#include "reference/geodesic/shading.hpp"
#include "reference/support/threads.hpp"

namespace reprise::geodesic {

Hit trace(const Metric& metric, const Scene& scene, const Tables& tables,
          const Integrator& integrator, std::int64_t pixel) {
  return trace(metric, scene, tables, integrator, photon_at(metric, scene, tables.cameras, pixel));
}

Hit trace(const Metric& metric, const Scene& scene, const Tables& tables,
          const Integrator& integrator, const Particle& photon) {
  if (integrator.method == Method::separated) {
    SeparatedPath path(as_kerr_newman(metric).value(), integrator.tolerance,
                       scene.keeps_time ? scene.reach : 0, photon);
    return follow(metric, scene, tables, integrator.max_steps, path);
  }
  GenericPath path(metric, integrator, photon);
  return follow(metric, scene, tables, integrator.max_steps, path);
}

void render_pixel(const Metric& metric, const Scene& scene, const Tables& tables,
                  const Integrator& integrator, const Maps& maps, std::span<std::uint8_t> image,
                  std::int64_t pixel) {
  const Hit hit = trace(metric, scene, tables, integrator, pixel);
  maps.store(pixel, hit);
  std::ranges::copy(shade(scene, tables, hit), &image[3 * pixel]);
}

Deflection deflect(const Metric& metric, const Integrator& integrator, double capture_radius,
                   double impact) {
  const Particle photon = photon_from_afar(metric, integrator, impact);
  if (integrator.method == Method::separated) {
    SeparatedPath path(as_kerr_newman(metric).value(), integrator.tolerance, 0, photon);
    return follow_past(capture_radius, integrator.max_steps, path);
  }
  GenericPath path(metric, integrator, photon);
  return follow_past(capture_radius, integrator.max_steps, path);
}

Drift drift(const Metric& metric, const Scene& scene, const Tables& tables,
            const Integrator& integrator, std::int64_t pixel) {
  const Particle start = photon_at(metric, scene, tables.cameras, pixel);
  GenericPath path(metric, integrator, start);
  follow(metric, scene, tables, integrator.max_steps, path);
  const Particle& end = path.photon();

  const InverseMetric<Dual> g = metric_at(metric, end.r, end.n);
  const double e2 = start.energy * start.energy;
  const double terms =
      g.rr.value * end.p_r * end.p_r - g.tt.value * e2 + g.theta_theta.value * dot(end.j, end.j);
  Drift found{.hamiltonian = std::abs(flow(metric, end).hamiltonian) / terms};
  if (const auto hole = as_kerr_newman(metric)) {
    const auto carter = [&](const Particle& p) {
      return p.j.x * p.j.x + p.j.y * p.j.y - hole->spin * hole->spin * e2 * p.n.z * p.n.z;
    };
    found.carter = std::abs(carter(end) - carter(start)) / (dot(start.j, start.j) + e2);
  }
  return found;
}

}  // namespace reprise::geodesic

namespace reprise::reference {

using namespace geodesic;
using std::int64_t;

void trace_rays(const Metric& metric, const Scene& scene, const Tables& tables,
                const Integrator& integrator, const Maps& maps) {
  parallel_ranges(scene.pixels(), rays_per_part(integrator.method),
                  [&](int64_t first, int64_t end) {
                    for (int64_t pixel = first; pixel < end; ++pixel)
                      maps.store(pixel, trace(metric, scene, tables, integrator, pixel));
                  });
}

void shade_rays(const Scene& scene, const Tables& tables, const Maps& maps,
                std::span<std::uint8_t> image) {
  if (std::ssize(image) != 3 * scene.pixels())
    throw std::invalid_argument("the image needs three bytes for each ray");
  constexpr int64_t colours_per_part = 8192;
  parallel_ranges(scene.pixels(), colours_per_part, [&](int64_t first, int64_t end) {
    for (int64_t pixel = first; pixel < end; ++pixel)
      std::ranges::copy(shade(scene, tables, maps.load(pixel)), &image[3 * pixel]);
  });
}

void deflect_rays(const Rays& rays, const Metric& metric, const Integrator& integrator,
                  double capture_radius) {
  parallel_ranges(rays.size(), rays_per_part(integrator.method), [&](int64_t first, int64_t end) {
    for (int64_t ray = first; ray < end; ++ray)
      rays.store(ray, deflect(metric, integrator, capture_radius, rays.impacts[ray]));
  });
}

}  // namespace reprise::reference
