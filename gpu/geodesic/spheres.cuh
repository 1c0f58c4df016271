// The spheres' worldlines, read at a ray's own time. Neighbouring rays read the same poses.
#pragma once

#include "gpu/geodesic/camera.cuh"

namespace reprise::gpu::geodesic_kernels {

class SphereAt {
 public:
  __device__ SphereAt(const Scene& scene, const Tables& tables, int sphere, double t)
      : spacing_(scene.timeline.spacing) {
    const double place = (t - scene.timeline.start) / spacing_;
    is_listed_ = place >= 0 && place < scene.timeline.poses - 1;
    const int index = is_listed_ ? static_cast<int>(place) : 0;
    share_ = is_listed_ ? place - index : 0;
    poses_ = tables.worldlines + sphere * scene.timeline.poses + index;
  }

  // Hermite's cubic.
  __device__ Vec centre() const {
    const Vec chord = poses_[1].position - poses_[0].position;
    const Vec early = spacing_ * poses_[0].velocity - chord;
    const Vec late = spacing_ * poses_[1].velocity - chord;
    const double rest = 1 - share_;
    return poses_[0].position + share_ * (chord + rest * (rest * early - share_ * late));
  }

  __device__ Vec in_rest_frame(Vec position) const {
    const Vec step = position - centre();
    const auto through = [&](const Pose& pose) {
      return step.x * pose.axes[0] + step.y * pose.axes[1] + step.z * pose.axes[2];
    };
    return blend(through(poses_[0]), through(poses_[1]));
  }

  __device__ double size() const { return is_listed_ ? blend(poses_[0].size, poses_[1].size) : 0; }

  // `scales` are those at the photon.
  __device__ double redshift(const Particle& photon, const LocalScales& scales) const {
    const Vec n = photon.n;
    const Vec e_phi_by_sin{-n.y, n.x};
    const double axial_part = (1 / scales.axial - 1 / scales.polar) * photon.j.z / sin2_of(n);
    const Vec momentum = photon.p_r / scales.radial * n + 1 / scales.polar * cross(photon.j, n) +
                         axial_part * e_phi_by_sin;
    const double energy = (photon.energy - scales.dragging * photon.j.z) / scales.lapse;
    const Vec own = blend(poses_[0].momentum, poses_[1].momentum);
    return 1 / (energy * sqrt(1 + dot(own, own)) - dot(own, momentum));
  }

 private:
  template <class T>
  __device__ T blend(T early, T late) const {
    return (1 - share_) * early + share_ * late;
  }

  double spacing_;
  bool is_listed_;
  double share_;
  const Pose* poses_;
};

}  // namespace reprise::gpu::geodesic_kernels
