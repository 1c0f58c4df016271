#include "python/_reprise/kernels/xray_meshes.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/xray/soundness.hpp"

namespace reprise::python {

using harness::InputError;
namespace rules = harness::xray_adapter;

MovingMeshes::MovingMeshes(const std::vector<std::span<const std::int64_t>>& indices,
                           std::span<const std::int64_t> vertex_counts) {
  if (indices.empty() || indices.size() > xray::max_parts) {
    throw InputError(
        fmt::format("there may be 1 to {} meshes, not {}", xray::max_parts, indices.size()));
  }
  std::int64_t faces = 0;
  std::int64_t vertices = 0;
  for (std::size_t part = 0; part < indices.size(); ++part) {
    const std::int64_t count = vertex_counts[part];
    Surface& surface = surfaces_.emplace_back();
    surface.name = indices.size() == 1 ? "the mesh" : fmt::format("mesh {}", part);
    surface.first_vertex = vertices;
    faces += std::ssize(indices[part]) / 3;
    vertices += count;
    rules::require_few_faces(faces);
    if (vertices > INT32_MAX) throw InputError("the meshes have over 2^31 vertices");
    surface.mesh.vertices.resize(count);
    surface.given.resize(indices[part].size() / 3);
    for (std::size_t i = 0; const std::int64_t index : indices[part]) {
      if (index < 0 || index >= count) {
        throw InputError(fmt::format("face {} of {} names vertex {}, and there are {} vertices",
                                     i / 3, surface.name, index, count));
      }
      surface.given[i / 3][i % 3] = static_cast<std::int32_t>(index);
      ++i;
    }
  }
  assemble();
}

void MovingMeshes::move(std::span<const xray::Vec> vertices) {
  std::vector<xray::Vec>& kept = scene_.mesh.vertices;
  if (vertices.size() != kept.size()) throw std::logic_error("these are other meshes' vertices");
  if (std::ranges::equal(as_bytes(vertices), as_bytes(std::span(kept)))) return;
  for (const Surface& surface : surfaces_) {
    for (std::size_t i = 0; i < surface.mesh.vertices.size(); ++i) {
      const xray::Vec& vertex = vertices[surface.first_vertex + i];
      if (dot(vertex, vertex) <= rules::max_length * rules::max_length) continue;
      throw InputError(fmt::format("vertex {} of {} has a coordinate that is NaN, or over {:g}", i,
                                   surface.name, rules::max_length));
    }
  }
  std::ranges::copy(vertices, kept.begin());
  for (std::size_t part = 0; part < surfaces_.size(); ++part) {
    xray::Mesh& mesh = surfaces_[part].mesh;
    std::ranges::copy(vertices.subspan(surfaces_[part].first_vertex, mesh.vertices.size()),
                      mesh.vertices.begin());
    scene_.parts[part].box = box_of(mesh);
  }
  is_surveyed_ = false;
}

std::vector<std::string> MovingMeshes::repair(Surface& surface) {
  using Position = std::array<double, 3>;
  std::vector<xray::Vec> corners;
  std::map<Position, std::int32_t> first_at;
  for (const xray::Face& face : surface.given) {
    for (const std::int32_t index : face) {
      corners.push_back(surface.mesh.vertices[index]);
      first_at.try_emplace(std::bit_cast<Position>(corners.back()), index);
    }
  }
  xray::Repaired repaired;
  try {
    repaired = rules::surface_of(corners);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot project {}: {}", surface.name, error.what()));
  }

  // A repair numbers the vertices anew, but leaves each where one of the caller's is.
  surface.mesh.faces = repaired.mesh.faces;
  for (xray::Face& face : surface.mesh.faces) {
    for (std::int32_t& index : face)
      index = first_at.at(std::bit_cast<Position>(repaired.mesh.vertices[index]));
  }
  surface.is_sound =
      repaired.open_edges == 0 &&
      std::ranges::equal(surface.mesh.faces, surface.given, std::ranges::is_permutation);
  std::vector<std::string> warnings = rules::warnings_about(repaired, surface.name);
  surface.opening = repaired.open_edges > 0 ? warnings.back() : "";
  return warnings;
}

void MovingMeshes::assemble() {
  scene_ = {};
  for (const Surface& surface : surfaces_) scene_.add(surface.mesh);
  ++revision_;
}

bool MovingMeshes::have_boxes_that_meet() const {
  for (std::size_t i = 0; i < scene_.parts.size(); ++i) {
    for (const xray::Part& other : std::span(scene_.parts).first(i)) {
      const xray::Box& box = scene_.parts[i].box;
      const auto overlaps_along = [&](int a) {
        return box.low[a] < other.box.high[a] && other.box.low[a] < box.high[a];
      };
      if (std::ranges::all_of(std::array{0, 1, 2}, overlaps_along)) return true;
    }
  }
  return false;
}

std::vector<std::string> MovingMeshes::survey() {
  std::vector<std::string> warnings;
  if (is_surveyed_) return warnings;
  std::vector<double> volumes;
  for (Surface& surface : surfaces_) {
    volumes.push_back(volume_of(surface.mesh));
    if (surface.is_sound && volumes.back() > 0) continue;
    const std::vector<xray::Face> before = surface.mesh.faces;
    std::ranges::move(repair(surface), back_inserter(warnings));
    volumes.back() = volume_of(surface.mesh);
    if (surface.mesh.faces != before) assemble();
  }
  nesting_ = have_boxes_that_meet() ? find_nesting(scene_, volumes, {}, build_bvh(scene_))
                                    : xray::Nesting();
  for (const auto& [outer, inner] : nesting_.overlaps)
    warnings.push_back(rules::overlap_warning(surfaces_[outer].name, surfaces_[inner].name));
  is_surveyed_ = true;
  return warnings;
}

// One may be negative, as a step of a fit can make it.
xray::Line MovingMeshes::line_of(std::span<const double> attenuations) const {
  rules::require_one_each("attenuation", surfaces_.size(), attenuations.size());
  for (const double mu : attenuations) {
    if (!(std::abs(mu) <= rules::max_mu))
      throw InputError(fmt::format("an attenuation is NaN, or over {:g}", rules::max_mu));
  }
  xray::Line own;
  std::ranges::copy(attenuations, own.mu.begin());
  return nesting_.excess_of(own);
}

void MovingMeshes::require_closed() const {
  for (const Surface& surface : surfaces_) {
    if (!surface.opening.empty()) throw InputError(surface.opening + ", and so no gradient");
  }
}

}  // namespace reprise::python
