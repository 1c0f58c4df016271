// Triangles as a file has them: three corners each.
#pragma once

#include "reference/xray/repair.hpp"

namespace reprise::test {

using Corners = std::vector<xray::Vec>;

inline Corners corners_of(const xray::Mesh& mesh) {
  Corners corners;
  for (const xray::Face& face : mesh.faces)
    std::ranges::copy(mesh.corners(face), back_inserter(corners));
  return corners;
}

inline Corners cuboid(xray::Vec low, xray::Vec high) {
  Corners corners;
  for (const int corner : {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                           2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5})
    corners.push_back(xray::Box{low, high}.corner(corner));
  return corners;
}

inline Corners octahedron(double radius) {
  Corners corners;
  for (int octant = 0; octant < 8; ++octant) {
    const xray::Vec tip =
        xray::Box{{-radius, -radius, -radius}, {radius, radius, radius}}.corner(octant);
    corners.insert(corners.end(), {{tip[0], 0, 0}, {0, tip[1], 0}, {0, 0, tip[2]}});
    if (tip[0] * tip[1] * tip[2] < 0) std::iter_swap(corners.end() - 1, corners.end() - 2);
  }
  return corners;
}

}  // namespace reprise::test
