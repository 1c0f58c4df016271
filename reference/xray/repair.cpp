#include "reference/xray/repair.hpp"

#include <boost/container_hash/hash.hpp>
#include <boost/pending/disjoint_sets.hpp>

#include <bit>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "reference/xray/tracer.hpp"

namespace reprise::xray {
namespace {

using std::int32_t;

constexpr double crack_share = 1e-6;

Mesh join_equal(std::span<const Vec> corners) {
  using Key = std::array<double, 3>;
  std::unordered_map<Key, int32_t, boost::hash<Key>> indices;
  Mesh mesh;
  for (std::size_t first = 0; first + 2 < corners.size(); first += 3) {
    const auto key = [&](int k) { return std::bit_cast<Key>(corners[first + k]); };
    if (key(0) == key(1) || key(1) == key(2) || key(2) == key(0)) continue;
    Face& face = mesh.faces.emplace_back();
    for (int k = 0; k < 3; ++k) {
      const auto [entry, is_new] = indices.emplace(key(k), static_cast<int32_t>(indices.size()));
      if (is_new) mesh.vertices.push_back(corners[first + k]);
      face[k] = entry->second;
    }
  }
  return mesh;
}

// One face's use of an edge.
struct Side {
  std::array<int32_t, 2> ends;  // In rising order.
  int32_t face;
  int direction;  // 1 if the face runs in that order, else -1.
};

template <class Visit>
void for_each_edge(const Mesh& mesh, Visit visit) {
  std::vector<Side> sides;
  for (int32_t index = 0; const Face& face : mesh.faces) {
    for (int k = 0; k < 3; ++k) {
      const auto [low, high] = std::minmax(face[k], face[(k + 1) % 3]);
      sides.push_back({{low, high}, index, low == face[k] ? 1 : -1});
    }
    ++index;
  }
  std::ranges::sort(sides, {}, &Side::ends);
  for (auto first = sides.begin(); first != sides.end();) {
    const auto end =
        std::find_if(first, sides.end(), [&](Side s) { return s.ends != first->ends; });
    visit(std::span<const Side>(first, end));
    first = end;
  }
}

// Only vertices on a border move, so the fine detail of a closed surface is safe.
Mesh close_cracks(Mesh mesh) {
  const Vec oblique =
      unit({0.7349, 0.5311, 0.4217});  // No flat face of a real part lies across it.
  std::map<std::pair<double, int32_t>, Vec> border;
  for_each_edge(mesh, [&](std::span<const Side> sides) {
    if (sides.size() % 2 == 0) return;
    for (const int32_t end : sides[0].ends)
      border[{dot(oblique, mesh.vertices[end]), end}] = mesh.vertices[end];
  });
  if (border.empty()) return mesh;

  const double crack = crack_share * box_of(mesh).diameter();
  while (!border.empty()) {
    const auto kept = border.extract(border.begin());
    for (auto next = border.begin();
         next != border.end() && next->first.first <= kept.key().first + crack;) {
      const bool is_near = length(next->second - kept.mapped()) <= crack;
      if (is_near) mesh.vertices[next->first.second] = kept.mapped();
      next = is_near ? border.erase(next) : std::next(next);
    }
  }
  std::vector<Vec> corners;
  for (const Face& face : mesh.faces) std::ranges::copy(mesh.corners(face), back_inserter(corners));
  return join_equal(corners);
}

std::int64_t drop_repeats(std::vector<Face>& faces) {
  std::unordered_set<Face, boost::hash<Face>> seen;
  return static_cast<std::int64_t>(std::erase_if(faces, [&](Face face) {
    std::ranges::rotate(face, std::ranges::min_element(face));
    return !seen.insert(face).second;
  }));
}

// Faces that are joined by edges of exactly two faces.
struct Shell {
  Mesh mesh_in(const Mesh& whole) const {
    Mesh mesh;
    for (const int32_t face : faces) {
      const auto first = static_cast<int32_t>(mesh.vertices.size());
      std::ranges::copy(whole.corners(whole.faces[face]), back_inserter(mesh.vertices));
      mesh.faces.push_back({first, first + 1, first + 2});
    }
    return mesh;
  }

  std::vector<int32_t> faces;
  bool is_closed = true;
};

void turn_over(Face& face) {
  std::swap(face[1], face[2]);
}

Vec area_of(const Mesh& mesh, const Face& face) {
  const auto [a, b, c] = mesh.corners(face);
  return cross(b - a, c - a);
}

// Turns each face to agree with most of its shell's area.
std::map<std::size_t, Shell> unify_shells(Mesh& mesh) {
  // Element 2 f is face f as it is, and 2 f + 1 is the same turned over.
  boost::disjoint_sets_with_storage<> sets(2 * mesh.faces.size());
  std::vector<bool> is_on_border(mesh.faces.size());
  for_each_edge(mesh, [&](std::span<const Side> sides) {
    if (sides.size() != 2) {
      for (const Side& side : sides) is_on_border[side.face] = true;
      return;
    }
    const int disagree = sides[0].direction == sides[1].direction ? 1 : 0;
    for (const int turned : {0, 1})
      sets.union_set(2L * sides[0].face + turned, 2L * sides[1].face + (turned ^ disagree));
  });
  std::map<std::size_t, double> areas;
  for (std::size_t face = 0; face < mesh.faces.size(); ++face)
    areas[sets.find_set(2 * face)] += length(area_of(mesh, mesh.faces[face]));

  std::map<std::size_t, Shell> shells;
  for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
    const std::size_t own = sets.find_set(2 * face);
    const std::size_t turned = sets.find_set(2 * face + 1);
    if (std::pair(areas[own], own) < std::pair(areas[turned], turned)) turn_over(mesh.faces[face]);
    Shell& shell = shells[std::min(own, turned)];
    shell.faces.push_back(static_cast<int32_t>(face));
    shell.is_closed = shell.is_closed && !is_on_border[face];
  }
  return shells;
}

// Just within each shell, the mesh should wind 0 or 1 times. Returns how many have more.
std::int64_t turn_stray_shells(Mesh& mesh, const std::map<std::size_t, Shell>& shells) {
  Scene scene;
  scene.add(mesh);
  const Bvh bvh = build_bvh(scene);
  const Tracer tracer(bvh, scene.mesh.vertices.data());
  std::int64_t buried = 0;
  for (const auto& [key, shell] : shells) {
    if (!shell.is_closed) continue;
    const Mesh own = shell.mesh_in(mesh);
    const Face largest =
        std::ranges::max(own.faces, {}, [&](Face f) { return length(area_of(own, f)); });
    const double volume = volume_of(own);
    if (volume == 0) continue;
    const auto [a, b, c] = own.corners(largest);
    const double depth = std::copysign(crack_share * box_of(own).diameter(), volume);
    const int winding =
        tracer.winding_at(0, 1.0 / 3 * (a + b + c) - depth * unit(area_of(own, largest)));
    buried += volume > 0 && winding > 1 ? 1 : 0;
    if (volume > 0 || winding >= 0) continue;
    for (const int32_t face : shell.faces) turn_over(mesh.faces[face]);
  }
  return buried;
}

}  // namespace

Repaired repair(std::span<const Vec> corners) {
  Repaired result{join_equal(corners)};
  Mesh& mesh = result.mesh;
  result.repeated_faces = drop_repeats(mesh.faces);
  mesh = close_cracks(std::move(mesh));

  const std::vector<Face> before = mesh.faces;
  const auto shells = unify_shells(mesh);
  if (volume_of(mesh) < 0) std::ranges::for_each(mesh.faces, turn_over);
  if (shells.size() > 1) result.buried_shells = turn_stray_shells(mesh, shells);
  for (std::size_t face = 0; face < before.size(); ++face)
    result.flipped_faces += mesh.faces[face] != before[face] ? 1 : 0;
  for_each_edge(mesh, [&](std::span<const Side> sides) {
    int unmatched = 0;
    for (const Side& side : sides) unmatched += side.direction;
    result.open_edges += std::abs(unmatched);
  });
  return result;
}

}  // namespace reprise::xray
