// Finds where a ray crosses a part, in FP64. No crossing is missed or found twice: the signs of the
// edge functions are exact, and a ray through an edge or a vertex passes it on a fixed side.
#pragma once

#include <functional>
#include <optional>

#include "reference/xray/bvh.hpp"
#include "reference/xray/scan.hpp"

namespace reprise::xray {

struct Crossing {
  double t = 0;
  int sign = 0;                   // 1 on the way out, and -1 on the way in.
  std::int32_t face = 0;          // Among the hierarchy's.
  std::array<double, 3> weights;  // Of its corners.
};

class Tracer {
 public:
  Tracer(const Bvh& bvh, const Vec* vertices) : bvh_(bvh), vertices_(vertices) {}

  // In no set order. Rays are in the part's own frame. `visit` may lower `end`.
  void cross(int part, const Ray& ray, const double& end,
             const std::function<void(const Crossing&)>& visit) const;

  // The sum of the crossings' signed distances, or NaN if the ray leaks.
  double chord(int part, const Ray& ray) const;
  // How many of the part's shells hold the point.
  int winding_at(int part, Vec point) const;

  const Face& face(const Crossing& crossing) const { return bvh_.faces[crossing.face]; }
  Vec normal(const Crossing& crossing) const;

 private:
  const Bvh& bvh_;
  const Vec* vertices_;
};

// The integral of the voxels along a ray.
double integrate_volume(const Volume& volume, const float* voxels, const Ray& ray);

}  // namespace reprise::xray
