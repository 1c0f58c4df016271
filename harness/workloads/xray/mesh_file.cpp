#include "harness/workloads/xray/mesh_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "harness/support/errors.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::radiography {
namespace {

constexpr std::uintmax_t max_file_bytes = (1ULL << 31) - 1;

std::vector<xray::Vec> corners_in(const Array& triangles) {
  const Shape& shape = triangles.spec().shape;
  if (shape.size() != 3 || shape[1] != 3 || shape[2] != 3 || is_complex(triangles.spec().dtype))
    throw InputError("it must be real, of the shape (triangles, 3, 3), not " +
                     triangles.spec().text());
  const Array numbers = triangles.converted(DType::f64);
  const auto* first = reinterpret_cast<const xray::Vec*>(numbers.data());
  return {first, first + 3 * shape[0]};
}

}  // namespace

xray::Repaired read_mesh(const Path& path) {
  const std::string format = boost::to_lower_copy(path.extension().string());
  if (format != ".stl" && format != ".obj" && format != ".ply" && format != ".npy")
    throw InputError(fmt::format("'{}' must end in .stl, .obj, .ply or .npy", path.string()));
  std::string bytes = read_file(path, max_file_bytes);
  std::optional<Array> triangles;
  if (format == ".npy") triangles = ArrayFile(path).read_as_floating_point();
  try {
    if (bytes.empty()) throw InputError("the file is empty");
    const auto corners =
        triangles ? corners_in(*triangles) : import_corners(std::move(bytes), format.substr(1));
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

}  // namespace reprise::harness::radiography
