#include "reference/geodesic/tracer.hpp"

#include <algorithm>

#include "reference/geodesic/follow.hpp"
#include "reference/geodesic/generic_path.hpp"
#include "reference/geodesic/observer.hpp"
#include "reference/geodesic/separated_path.hpp"
#include "reference/geodesic/shading.hpp"

namespace reprise::geodesic {

Hit trace(const Metric& metric, const Scene& scene, const Tables& tables,
          const Integrator& integrator, std::int64_t pixel) {
  const Particle photon = photon_at(metric, scene, tables.cameras, pixel);
  if (integrator.method == Method::separated) {
    SeparatedPath path(kerr_spin(metric).value(), integrator.tolerance,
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
  Particle photon{.r = infinity, .p_r = 1, .n = {1, 0, 0}, .j = {0, 0, impact}, .energy = 1};
  if (integrator.method == Method::separated) {
    SeparatedPath path(kerr_spin(metric).value(), integrator.tolerance, 0, photon);
    return follow_past(capture_radius, integrator.max_steps, path);
  }
  photon.r = GenericPath::far_radius(std::abs(impact), integrator.tolerance);
  photon.p_r = 0;
  const double across = flow(metric, photon).hamiltonian;
  photon.p_r = std::sqrt(-2 * across / metric_at(metric, photon.r, photon.n).rr.value);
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
  if (const auto a = kerr_spin(metric)) {
    const auto carter = [&](const Particle& p) {
      return p.j.x * p.j.x + p.j.y * p.j.y - *a * *a * e2 * p.n.z * p.n.z;
    };
    found.carter = std::abs(carter(end) - carter(start)) / (dot(start.j, start.j) + e2);
  }
  return found;
}

}  // namespace reprise::geodesic

namespace reprise::reference {

using namespace geodesic;

void trace_rays(const Metric& metric, const Scene& scene, const Tables& tables,
                const Integrator& integrator, const Maps& maps) {
  for (std::int64_t pixel = 0; pixel < scene.pixels(); ++pixel)
    maps.store(pixel, trace(metric, scene, tables, integrator, pixel));
}

void shade_rays(const Scene& scene, const Tables& tables, const Maps& maps,
                std::span<std::uint8_t> image) {
  if (std::ssize(image) != 3 * scene.pixels())
    throw std::invalid_argument("the image needs three bytes for each ray");
  for (std::int64_t pixel = 0; pixel < scene.pixels(); ++pixel)
    std::ranges::copy(shade(scene, tables, maps.load(pixel)), &image[3 * pixel]);
}

void deflect_rays(const Rays& rays, const Metric& metric, const Integrator& integrator,
                  double capture_radius) {
  for (std::int64_t ray = 0; ray < rays.size(); ++ray) {
    const Deflection found = deflect(metric, integrator, capture_radius, rays.impacts[ray]);
    rays.fates[ray] = found.fate;
    rays.angles[ray] = found.angle;
  }
}

}  // namespace reprise::reference
