// Triangle meshes. Seen from outside, a face runs anticlockwise.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "reference/xray/geometry.hpp"

namespace reprise::xray {

using Face = std::array<std::int32_t, 3>;

struct Mesh {
  std::array<Vec, 3> corners(const Face& face) const {
    return {vertices[face[0]], vertices[face[1]], vertices[face[2]]};
  }

  std::vector<Vec> vertices;
  std::vector<Face> faces;
};

Box box_of(const Mesh& mesh);
double volume_of(const Mesh& mesh);

// Radii 30 and 12, tilted by 0.6 about x, in 4 rings^2 triangles.
Mesh torus(int rings);

// The faces of one material's surface, among those of a scene.
struct Part {
  std::int64_t first_face = 0;
  std::int64_t faces = 0;
  Box box;  // It holds the part's vertices, wherever a fit may move them.
};

inline constexpr int max_parts = 8;

struct Scene {
  void add(const Mesh& part);

  Mesh mesh;
  std::vector<Part> parts;
};

}  // namespace reprise::xray
