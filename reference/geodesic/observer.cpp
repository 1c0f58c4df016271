#include "reference/geodesic/observer.hpp"

#include "reference/geodesic/hamiltonian.hpp"

namespace reprise::geodesic {

LocalFrame::LocalFrame(const Metric& metric, Vec position)
    : r(length(position)), n(1 / r * position) {
  if (n.x * n.x + n.y * n.y < 1e-28) n.x = 1e-14;  // On the axis, e_phi needs some direction.
  const double sin2 = n.x * n.x + n.y * n.y;
  sin = std::sqrt(sin2);
  e_phi = {-n.y / sin, n.x / sin, 0};
  e_theta = cross(e_phi, n);
  const auto g = std::visit([&](const auto& given) { return given.inverse(r, n.z, sin2); }, metric);
  lapse = 1 / std::sqrt(-g.tt);
  dragging = g.t_phi / g.tt;
  radial_scale = 1 / std::sqrt(g.rr);
  polar_scale = 1 / std::sqrt(g.theta_theta);
  axial_scale = 1 / std::sqrt(g.phi_phi - dragging * g.t_phi);
}

Particle LocalFrame::particle(double t, double local_energy, Vec momentum) const {
  const double p_theta = polar_scale * dot(momentum, e_theta);
  const double p_phi = axial_scale * dot(momentum, e_phi);
  return {.t = t,
          .r = r,
          .p_r = radial_scale * dot(momentum, n),
          .n = n,
          .j = p_theta * e_phi - p_phi / sin * e_theta,
          .energy = lapse * local_energy + dragging * p_phi};
}

Vec LocalFrame::momentum_of(const Particle& particle) const {
  return particle.p_r / radial_scale * n + dot(particle.j, e_phi) / polar_scale * e_theta -
         dot(particle.j, e_theta) * sin / axial_scale * e_phi;
}

Vec LocalFrame::proper(Vec step) const {
  return radial_scale * dot(step, n) * n + polar_scale / r * dot(step, e_theta) * e_theta +
         axial_scale / (r * sin) * dot(step, e_phi) * e_phi;
}

Vec LocalFrame::velocity_of_circling(double rate) const {
  return (rate - dragging) * axial_scale / lapse * e_phi;
}

Particle photon_at(const Metric& metric, const Scene& scene, const Camera* cameras,
                   std::int64_t pixel) {
  const std::int64_t line = pixel / scene.width;
  const Camera& camera = cameras[line / scene.height];
  const auto x = static_cast<double>(2 * (pixel % scene.width) + 1 - scene.width) / scene.width;
  const auto y = static_cast<double>(scene.height - 1 - 2 * (line % scene.height)) / scene.height;
  const Vec offset = x * camera.right + y * camera.up;
  const Vec look = scene.parallel_rays ? camera.forward : camera.forward + offset;
  const Vec heading = -1 / length(look) * look;

  // The Lorentz boost of (1, heading) out of the camera's rest frame.
  const Vec v = camera.velocity;
  const double gamma = 1 / std::sqrt(1 - dot(v, v));
  const double along = dot(v, heading);
  const Vec momentum = heading + gamma * (1 + gamma * along / (gamma + 1)) * v;
  const LocalFrame frame(metric, scene.parallel_rays ? camera.position + offset : camera.position);
  return frame.particle(camera.time, gamma * (1 + along), momentum);
}

}  // namespace reprise::geodesic
