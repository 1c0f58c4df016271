// Makes a surface out of the triangles that a CAD program wrote.
#pragma once

#include <span>

#include "reference/xray/mesh.hpp"

namespace reprise::xray {

struct Repaired {
  Mesh mesh;  // Its vertices are in the order in which the triangles first use them.
  std::int64_t flipped_faces = 0;
  std::int64_t open_edges = 0;
  std::int64_t repeated_faces = 0;
  std::int64_t buried_shells = 0;  // They face outwards, inside another.
};

// Joins equal corners, and those along a crack of up to 1e-6 of the mesh's diameter. Drops faces
// that collapse or repeat, and turns the rest outwards. A shell that faces inwards inside another
// is a cavity.
Repaired repair(std::span<const Vec> corners);

}  // namespace reprise::xray
