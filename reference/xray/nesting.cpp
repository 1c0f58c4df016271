// Parts may touch, so each is probed along lines just under, or just over, the edges of its faces.
#include "reference/xray/nesting.hpp"

#include "reference/xray/tracer.hpp"

namespace reprise::xray {
namespace {

constexpr std::int64_t most_faces = 20000;
constexpr double depth_share = 1e-5;

struct Found {
  bool inside = false;
  bool outside = false;
};

// `side` is -1 for under the surface of `probed`, and 1 for over it.
Found probe(const Scene& scene, const Scan& scan, const Bvh& bvh, int probed, int side, int other) {
  const Mesh& mesh = scene.mesh;
  const Tracer tracer(bvh, mesh.vertices.data());
  const Part& part = scene.parts[probed];
  const double depth =
      depth_share * std::min(part.box.diameter(), scene.parts[other].box.diameter());
  Found found;
  for (std::int64_t face = 0; face < part.faces; face += 1 + part.faces / most_faces) {
    auto corners = mesh.corners(mesh.faces[part.first_face + face]);
    const Vec centre = 1.0 / 3 * (corners[0] + corners[1] + corners[2]);
    const Vec area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (length(area) == 0) continue;
    for (Vec& corner : corners)
      corner =
          scan.pose(0, probed).place(0.99 * corner + 0.01 * centre + side * depth * unit(area));
    for (int k = 0; k < 3; ++k) {
      const Vec edge = corners[(k + 1) % 3] - corners[k];
      const Ray line{corners[k], unit(edge), 0, length(edge)};
      const double chord = tracer.chord(other, line.seen_from(scan.pose(0, other)));
      found.inside = found.inside || chord > depth;
      found.outside = found.outside || chord < line.end - depth;
    }
  }
  return found;
}

}  // namespace

Line Nesting::excess_of(const Line& own) const {
  Line line = own;
  for (std::size_t part = 0; part < parents.size(); ++part) {
    if (parents[part] < 0) continue;
    line.mu[part] -= own.mu[parents[part]];
    line.delta[part] -= own.delta[parents[part]];
  }
  return line;
}

Nesting find_nesting(const Scene& scene, std::span<const double> volumes, const Scan& scan,
                     const Bvh& bvh) {
  const auto parts = static_cast<int>(scene.parts.size());
  Nesting nesting{std::vector<int>(parts, -1)};
  const auto is_larger = [&](int a, int b) {
    return std::pair(volumes[a], b) > std::pair(volumes[b], a);
  };
  const auto look = [&](int probed, int side, int other) {
    return probe(scene, scan, bvh, probed, side, other);
  };
  for (int inner = 0; inner < parts; ++inner) {
    int& parent = nesting.parents[inner];
    for (int outer = 0; outer < parts; ++outer) {
      if (!is_larger(outer, inner)) continue;
      const Found under = look(inner, -1, outer);
      if (!under.inside && !look(outer, -1, inner).inside) continue;
      if (under.outside || look(outer, 1, inner).inside) {
        nesting.overlaps.emplace_back(outer, inner);
      } else if (parent < 0 || is_larger(parent, outer)) {
        parent = outer;
      }
    }
  }
  return nesting;
}

}  // namespace reprise::xray
