// Which part lies inside which, in the first view. Parts may touch, so each is probed along lines
// just under, or just over, the edges of its faces.
#include <fmt/format.h>

#include "harness/workloads/xray/setup.hpp"
#include "reference/xray/tracer.hpp"

namespace reprise::harness::xray_adapter {
namespace {

using xray::Vec;

constexpr std::int64_t most_faces = 20000;
constexpr double depth_share = 1e-5;

struct Found {
  bool inside = false;
  bool outside = false;
};

// `side` is -1 for under the surface of `probed`, and 1 for over it.
Found probe(const Setup& setup, int probed, int side, int other) {
  const xray::Mesh& mesh = setup.scene.mesh;
  const reference::Tracer tracer(setup.bvh(), mesh.vertices.data());
  const xray::Part& part = setup.scene.parts[probed];
  const double depth =
      depth_share * std::min(part.box.diameter(), setup.scene.parts[other].box.diameter());
  Found found;
  for (std::int64_t face = 0; face < part.faces; face += 1 + part.faces / most_faces) {
    auto corners = mesh.corners(mesh.faces[part.first_face + face]);
    const Vec centre = 1.0 / 3 * (corners[0] + corners[1] + corners[2]);
    const Vec area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (length(area) == 0) continue;
    for (Vec& corner : corners)
      corner = setup.scan.pose(0, probed).place(0.99 * corner + 0.01 * centre +
                                                side * depth * unit(area));
    for (int k = 0; k < 3; ++k) {
      const Vec edge = corners[(k + 1) % 3] - corners[k];
      const xray::Ray line{corners[k], unit(edge), 0, length(edge)};
      const double chord = tracer.chord(other, line.seen_from(setup.scan.pose(0, other)));
      found.inside = found.inside || chord > depth;
      found.outside = found.outside || chord < line.end - depth;
    }
  }
  return found;
}

}  // namespace

std::vector<int> Setup::find_parents() {
  std::vector<int> parents(parts(), -1);
  const auto is_larger = [&](int a, int b) {
    return std::pair(volumes[a], b) > std::pair(volumes[b], a);
  };
  for (int inner = 0; inner < parts(); ++inner) {
    for (int outer = 0; outer < parts(); ++outer) {
      if (!is_larger(outer, inner)) continue;
      const Found under = probe(*this, inner, -1, outer);
      if (!under.inside && !probe(*this, outer, -1, inner).inside) continue;
      if (under.outside || probe(*this, outer, 1, inner).inside) {
        warnings.push_back(
            fmt::format("{} and {} overlap in part, and their materials add up there",
                        names_[outer], names_[inner]));
      } else if (parents[inner] < 0 || is_larger(parents[inner], outer)) {
        parents[inner] = outer;
      }
    }
  }
  return parents;
}

}  // namespace reprise::harness::xray_adapter
