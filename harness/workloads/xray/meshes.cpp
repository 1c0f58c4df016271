#include <fmt/format.h>

#include "formats/meshes/mesh_file.hpp"
#include "harness/workloads/xray/setup.hpp"
#include "reference/xray/repair.hpp"

namespace reprise::harness::xray_adapter {
namespace {

constexpr std::int64_t max_faces = 1 << 28;

xray::Repaired read_mesh(const Path& path) {
  std::vector<xray::Vec> corners;
  for (const auto& [x, y, z] : read_triangles(path)) corners.push_back({x, y, z});
  try {
    for (std::size_t i = 0; i < corners.size(); ++i) {
      if (!(length(corners[i]) <= max_length)) {
        throw InputError(fmt::format("triangle {} has a coordinate that is NaN, or over {:g}",
                                     i / 3 + 1, max_length));
      }
    }
    xray::Repaired repaired = xray::repair(corners);
    if (repaired.mesh.faces.empty()) throw InputError("it has no triangles");
    if (box_of(repaired.mesh).diameter() < 1 / max_length)
      throw InputError(fmt::format("it is smaller than {:g}", 1 / max_length));
    const double diameter = box_of(repaired.mesh).diameter();
    if (repaired.open_edges == 0 && volume_of(repaired.mesh) < 1e-14 * std::pow(diameter, 3))
      throw InputError("it encloses no volume; its faces may be double-sided");
    return repaired;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), error.what()));
  }
}

xray::Mesh torus_of(std::int64_t triangles) {
  const auto rings = static_cast<int>(std::lround(std::sqrt(triangles) / 2));
  if (4L * rings * rings != triangles)
    throw InputError(
        fmt::format("triangles must be 4 times a square, such as {}", 4L * rings * rings));
  return xray::torus(rings);
}

}  // namespace

void Setup::load_meshes() {
  xray::Vec shift;
  for (int index = 0; index < xray::max_parts; ++index) {
    const std::string& path = index == 0 ? mesh : more_meshes[index - 1];
    if (!has(path) && index > 0) continue;
    if (parts() != index) throw InputError(fmt::format("{} needs mesh{}", key_of(path), index));
    auto [part, flipped, open, repeated, buried] =
        has(path) ? read_mesh(path) : xray::Repaired{torus_of(triangles)};
    const std::string& name =
        names_.emplace_back(has(path) ? fmt::format("'{}'", path) : "the torus");
    if (flipped > 0) {
      warnings.push_back(fmt::format("{} of the {} faces of {} had flipped winding, now corrected",
                                     flipped, part.faces.size(), name));
    }
    if (repeated > 0)
      warnings.push_back(fmt::format("{} repeated faces of {} were dropped", repeated, name));
    if (buried > 0) {
      warnings.push_back(fmt::format(
          "{} shells of {} face outwards inside another, and so count twice", buried, name));
    }
    if (open > 0) {
      warnings.push_back(fmt::format("{} is not closed: it has {} open edges", name, open));
      if (mode != Mode::attenuation)
        throw InputError(fmt::format("{}, which mode={} cannot take", warnings.back(),
                                     by_name().text(key_of(mode))));
    }
    if (std::ssize(scene.mesh.faces) + std::ssize(part.faces) > max_faces)
      throw InputError(fmt::format("the meshes have over {} triangles", max_faces));
    if (index == 0 && centre) shift = box_of(part).centre();
    for (xray::Vec& vertex : part.vertices) vertex = vertex - shift;
    open_edges += open;
    mesh_volumes.push_back(volume_of(part));
    scene.add(part);
  }
  resolve(triangles, std::ssize(scene.mesh.faces));
}

}  // namespace reprise::harness::xray_adapter
