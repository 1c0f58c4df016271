#include "harness/workloads/xray/mesh_file.hpp"

#include <fmt/format.h>

#include "formats/meshes/mesh_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::xray_adapter {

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

}  // namespace reprise::harness::xray_adapter
