// Walks a part's hierarchy with one ray. Boxes are tested in FP32, which their padding allows, and
// faces in FP64 with exact signs, so that no crossing is missed or found twice.
#pragma once

#include "gpu/xray/batch.cuh"

namespace reprise::gpu::xray_kernels {

struct Crossing {
  double t;
  bool leaves;
  xray::Face face;
  Vec weights;
};

class Walker {
 public:
  // The ray is in the part's own frame.
  __device__ Walker(Tree tree, const Vec* vertices, int part, const Ray& ray)
      : tree_(tree), vertices_(vertices), root_(part), along_(ray.direction) {
    // From beside the part, FP32 is good enough.
    const xray::Node root = tree.nodes[part];
    Vec middle;
    for (int a = 0; a < 3; ++a) middle[a] = 0.5 * (root.low[a] + root.high[a]);
    shift_ = dot(middle - ray.origin, along_);
    origin_ = ray.at(shift_);
    for (int a = 0; a < 3; ++a) {
      const auto slope = static_cast<float>(along_[a]);
      inverse_[a] = 1 / copysignf(fmaxf(fabsf(slope), 1e-20F), slope);
      rough_origin_[a] = static_cast<float>(origin_[a]);
    }
    sideways_ =
        fabs(along_[2]) < 0.75 ? Vec{-along_[1], along_[0], 0} : Vec{0, -along_[2], along_[1]};
    upwards_ = cross(along_, sideways_);
  }

  // Visits the crossings from t = `start` to `end`, which `visit` may lower.
  template <class Visit>
  __device__ void walk(double start, const double& end, Visit visit) const {
    const float rough_start = __double2float_rd(start - shift_);
    const auto entry = [&](const xray::Node& node) {
      float in = rough_start;
      float out = __double2float_ru(end - shift_);
      for (int a = 0; a < 3; ++a) {
        const float one = (node.low[a] - rough_origin_[a]) * inverse_[a];
        const float other = (node.high[a] - rough_origin_[a]) * inverse_[a];
        in = fmaxf(in, fminf(one, other));
        out = fminf(out, fmaxf(one, other));
      }
      return in <= out ? in : INFINITY;
    };

    const xray::Node root = tree_.nodes[root_];
    if (entry(root) == INFINITY) return;
    int2 pending[xray::max_bvh_depth];
    int count = 0;
    for (int2 here{root.first, root.faces};; here = pending[--count]) {
      while (here.y == 0) {
        const xray::Node one = tree_.nodes[here.x];
        const xray::Node other = tree_.nodes[here.x + 1];
        const float first = entry(one);
        const float second = entry(other);
        const int2 farther =
            first <= second ? int2{other.first, other.faces} : int2{one.first, one.faces};
        here = first <= second ? int2{one.first, one.faces} : int2{other.first, other.faces};
        if (fmaxf(first, second) < INFINITY) pending[count++] = farther;
        if (fminf(first, second) < INFINITY) continue;
        if (count == 0) return;
        here = pending[--count];
      }
      for (int index = here.x; index < here.x + here.y; ++index) {
        Crossing crossing;
        if (crosses(tree_.faces[index], crossing) && crossing.t >= start && crossing.t <= end)
          visit(crossing);
      }
      if (count == 0) return;
    }
  }

 private:
  // The explicit fma gives a vertex the same bits in each of its faces.
  __device__ double2 seen(Vec offset) const {
    const auto along = [&](Vec axis) {
      return fma(axis[0], offset[0], fma(axis[1], offset[1], __dmul_rn(axis[2], offset[2])));
    };
    return {along(sideways_), along(upwards_)};
  }

  // Whether the ray passes left of the edge. Equal products are told apart by their rounding
  // errors, and a ray on the edge is nudged along x, and then along y.
  __device__ static bool is_left(double2 from, double2 to, double& area) {
    const double one = __dmul_rn(from.x, to.y);
    const double other = __dmul_rn(from.y, to.x);
    area = (one - other) + (fma(from.x, to.y, -one) - fma(from.y, to.x, -other));
    if (one != other) return one > other;
    if (area != 0) return area > 0;
    return from.y == to.y ? to.x > from.x : from.y > to.y;
  }

  __device__ bool crosses(xray::Face face, Crossing& crossing) const {
    const std::array<Vec, 3> offsets{vertices_[face[0]] - origin_, vertices_[face[1]] - origin_,
                                     vertices_[face[2]] - origin_};
    const std::array<double2, 3> points{seen(offsets[0]), seen(offsets[1]), seen(offsets[2])};
    Vec areas;
    const bool leaves = is_left(points[1], points[2], areas[0]);
    if (is_left(points[2], points[0], areas[1]) != leaves) return false;
    if (is_left(points[0], points[1], areas[2]) != leaves) return false;
    const double total = areas[0] + areas[1] + areas[2];
    if (total == 0) return false;
    const Vec weights = 1 / total * areas;
    const Vec hit = weights[0] * offsets[0] + weights[1] * offsets[1] + weights[2] * offsets[2];
    crossing = {shift_ + dot(hit, along_), leaves, face, weights};
    return true;
  }

  Tree tree_;
  const Vec* vertices_;
  int root_;
  Vec along_;
  Vec sideways_;
  Vec upwards_;
  Vec origin_;
  double shift_;
  float inverse_[3];
  float rough_origin_[3];
};

__device__ inline Vec normal_of(const Vec* vertices, xray::Face face) {
  const Vec first = vertices[face[0]];
  return normalised(cross(vertices[face[1]] - first, vertices[face[2]] - first));
}

}  // namespace reprise::gpu::xray_kernels
