// Each model's rule for opening a bond and for moving a cluster, in one sweep of one chain.
#pragma once

#include "reference/cluster/model.hpp"

namespace reprise::gpu::cluster_kernels {

// Ising and Potts: equal spins may bond, and a cluster takes any state.
class EqualSpins {
 public:
  __device__ EqualSpins(const cluster::Ensemble& ensemble, unsigned /*sweep*/, unsigned chain)
      : q_(ensemble.model.q), threshold_(*ensemble.thresholds_of(chain)) {}

  using Sum = int;
  __device__ int alignment(int s, int t) const { return s == t; }
  __device__ bool opens(int s, int t, std::uint32_t draw) const {
    return s == t && draw < threshold_;
  }
  __device__ int moved(const std::uint8_t* /*spin*/, std::uint32_t draw) const {
    return __umulhi(draw, q_);
  }

 private:
  unsigned q_;
  std::uint32_t threshold_;
};

// Clock and XY: spins on one side of a mirror may bond, and a cluster may be reflected in it.
class MirroredSpins {
 public:
  __device__ MirroredSpins(const cluster::Ensemble& ensemble, unsigned sweep, unsigned chain)
      : q_(ensemble.model.q),
        mirror_(ensemble.mirror(sweep, chain)),
        directions_(ensemble.directions),
        thresholds_(ensemble.thresholds_of(chain)) {}

  using Sum = long long;
  __device__ int alignment(int s, int t) const { return directions_[2 * (s < t ? t - s : s - t)]; }
  __device__ bool opens(int s, int t, std::uint32_t draw) const {
    const int a = height(s);
    const int b = height(t);
    return a * b > 0 && draw < thresholds_[abs(a) * (q_ / 2 + 1) + abs(b)];
  }
  __device__ int moved(const std::uint8_t* spin, std::uint32_t draw) const {
    const int image = mirror_ - *spin;
    return draw >> 31 == 0 ? *spin : image < 0 ? image + q_ : image;
  }

 private:
  // h such that the spin's component across the mirror is sin(pi h / q), with |h| <= q / 2.
  __device__ int height(int s) const {
    int angle = 2 * s - mirror_;
    if (angle > q_) angle -= 2 * q_;
    return 2 * angle > q_ ? q_ - angle : 2 * angle < -q_ ? -q_ - angle : angle;
  }

  int q_;
  int mirror_;
  const std::int32_t* directions_;
  const std::uint32_t* thresholds_;
};

}  // namespace reprise::gpu::cluster_kernels
