#include "reference/xray/mesh.hpp"

#include <numbers>

namespace reprise::xray {

Box box_of(const Mesh& mesh) {
  Box box;
  for (const Vec& vertex : mesh.vertices) box.add(vertex);
  return box;
}

double volume_of(const Mesh& mesh) {
  const Vec centre = box_of(mesh).centre();
  double volume = 0;
  for (const Face& face : mesh.faces) {
    const auto [a, b, c] = mesh.corners(face);
    volume += dot(a - centre, cross(b - a, c - a)) / 6;
  }
  return volume;
}

Mesh torus(int rings) {
  const Pose tilt{.y = {0, std::cos(0.6), std::sin(0.6)}, .z = {0, -std::sin(0.6), std::cos(0.6)}};
  const auto index = [=](int i, int j) { return i % (2 * rings) * rings + j % rings; };
  Mesh mesh;
  for (int i = 0; i < 2 * rings; ++i) {
    for (int j = 0; j < rings; ++j) {
      const double round_hole = std::numbers::pi * i / rings;
      const double round_tube = 2 * std::numbers::pi * j / rings;
      const double radius = 30 + 12 * std::cos(round_tube);
      mesh.vertices.push_back(
          tilt.turn({radius * std::cos(round_hole), radius * std::sin(round_hole),
                     12 * std::sin(round_tube)}));
      mesh.faces.push_back({index(i, j), index(i + 1, j), index(i + 1, j + 1)});
      mesh.faces.push_back({index(i, j), index(i + 1, j + 1), index(i, j + 1)});
    }
  }
  return mesh;
}

void Scene::add(const Mesh& part) {
  parts.push_back({std::ssize(mesh.faces), std::ssize(part.faces), box_of(part)});
  const auto first = static_cast<std::int32_t>(mesh.vertices.size());
  for (const auto& [a, b, c] : part.faces) mesh.faces.push_back({first + a, first + b, first + c});
  mesh.vertices.insert(mesh.vertices.end(), part.vertices.begin(), part.vertices.end());
}

}  // namespace reprise::xray
