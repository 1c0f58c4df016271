// From a pixel to the photon that arrives there.
#pragma once

#include "reference/geodesic/scene.hpp"

namespace reprise::gpu::geodesic_kernels {

using namespace geodesic;

// What a zero-angular-momentum observer measures.
struct LocalScales {
  double lapse;
  double dragging;  // Its own dphi/dt.
  double radial;    // Proper length for a unit of r,
  double polar;     // of theta,
  double axial;     // and of phi, over sin theta.
};

// Never quite 0.
__device__ inline double sin2_of(Vec n) {
  return n.x * n.x + n.y * n.y + 1e-30;
}

template <class Spacetime>
__device__ Particle arriving_photon(const Spacetime& spacetime, const Scene& scene,
                                    const Camera& camera, int row, int column) {
  const Vec offset = (2.0 * column + 1 - scene.width) / scene.width * camera.right +
                     (scene.height - 1 - 2.0 * row) / scene.height * camera.up;
  const Vec position = scene.parallel_rays ? camera.position + offset : camera.position;
  const Vec look = scene.parallel_rays ? camera.forward : camera.forward + offset;

  Vec momentum = -rsqrt(dot(look, look)) * look;
  double energy = 1;
  if (const Vec v = camera.velocity; dot(v, v) > 0) {
    const double gamma = rsqrt(1 - dot(v, v));
    energy = gamma * (1 + dot(v, momentum));
    momentum = momentum + gamma * (energy + 1) / (gamma + 1) * v;
  }

  const double u = rsqrt(dot(position, position));
  const double r = u * dot(position, position);
  const Vec n = u * position;
  const double sin2 = sin2_of(n);
  const LocalScales scales = spacetime.scales(r, n.z, sin2);
  // j is that of a sphere of radius `polar`, corrected along e_theta, which is (cos n - z) / sin.
  // The correction vanishes on the axis, where the two scales agree.
  const Vec around = cross(n, momentum);
  const Vec sin_e_theta{n.z * n.x, n.z * n.y, -sin2};
  const Vec j =
      scales.polar * around - (scales.axial - scales.polar) * around.z / sin2 * sin_e_theta;
  return {.t = camera.time,
          .r = r,
          .p_r = scales.radial * dot(momentum, n),
          .n = n,
          .j = j,
          .energy = scales.lapse * energy + scales.dragging * j.z};
}

}  // namespace reprise::gpu::geodesic_kernels
