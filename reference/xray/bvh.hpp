// A bounding volume hierarchy for each part of a scene, split by the surface area heuristic.
#pragma once

#include "reference/xray/mesh.hpp"

namespace reprise::xray {

struct alignas(16) Node {
  // Padded by far more than FP32 can be off, for a ray that starts beside the part.
  std::array<float, 3> low;
  std::int32_t first;  // Of its faces; or of its two children, if it has no faces.
  std::array<float, 3> high;
  std::int32_t faces;
};

inline constexpr int max_bvh_depth = 64;

struct Bvh {
  std::vector<Node> nodes;  // Node m is the root of part m.
  std::vector<Face> faces;  // The scene's, in the order of the leaves.
};

// With a `leaf_faces` above the count of faces, every ray tries them all.
Bvh build_bvh(const Scene& scene, std::int64_t leaf_faces = 2);

}  // namespace reprise::xray
