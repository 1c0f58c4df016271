#include <Eigen/Geometry>
#include <fmt/format.h>

#include <algorithm>

#include "formats/meshes/formats.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using Eigen::Vector3d;

constexpr std::size_t most_sides = 1 << 12;

// Clips ears, as a fan would cover what lies outside a concave face. An ear turns as the face does,
// and holds no other corner.
void add_triangles(Corners& face, Corners& triangles) {
  const auto area = [](const Corner& a, const Corner& b, const Corner& c) -> Vector3d {
    const Vector3d origin(a.data());
    return (Vector3d(b.data()) - origin).cross(Vector3d(c.data()) - origin);
  };
  Vector3d normal = Vector3d::Zero();
  for (std::size_t i = 2; i < face.size(); ++i) normal += area(face[0], face[i - 1], face[i]);
  const auto turn = [&](const Corner& a, const Corner& b, const Corner& c) {
    return area(a, b, c).dot(normal);
  };
  for (std::size_t tip = 1, misses = 0; face.size() >= 3; tip %= face.size()) {
    const Corner a = face[(tip + face.size() - 1) % face.size()];
    const Corner b = face[tip];
    const Corner c = face[(tip + 1) % face.size()];
    const auto is_inside = [&](const Corner& p) {
      return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
             turn(c, a, p) >= 0;
    };
    // A face that crosses itself may have no ear, and then becomes a fan.
    if (face.size() > 3 && misses < face.size() &&
        (turn(a, b, c) <= 0 || std::ranges::any_of(face, is_inside))) {
      ++misses;
      ++tip;
      continue;
    }
    triangles.insert(triangles.end(), {a, b, c});
    if (misses < face.size()) misses = 0;
    face.erase(face.begin() + static_cast<std::ptrdiff_t>(tip));
  }
}

}  // namespace

Corners Polygons::triangles() const {
  Corners all;
  all.reserve(indices.size());
  Corners face;
  for (auto index = indices.begin(); const std::size_t size : sizes) {
    if (size > most_sides) throw InputError(fmt::format("a face has over {} sides", most_sides));
    for (face.clear(); face.size() < size; ++index) {
      if (*index < 0 || *index >= std::ssize(vertices))
        throw InputError(
            fmt::format("a face names a vertex that is not among its {}", vertices.size()));
      face.push_back(vertices[*index]);
    }
    add_triangles(face, all);
  }
  return all;
}

}  // namespace reprise::harness
