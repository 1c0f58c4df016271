// Meshes whose faces stay the same while their vertices move, as in a fit.
#pragma once

#include <span>
#include <string>

#include "reference/xray/nesting.hpp"

namespace reprise::python {

// Its vertices keep the caller's numbers. All its functions throw InputError.
class MovingMeshes {
 public:
  // Each mesh has three indices for each face, and so many vertices.
  MovingMeshes(const std::vector<std::span<const std::int64_t>>& indices,
               std::span<const std::int64_t> vertex_counts);

  // The vertices of all meshes, one after another.
  void move(std::span<const xray::Vec> vertices);
  // Welds, turns faces outwards and finds which mesh lies inside which, as far as the last move
  // calls for that. Returns the warnings.
  std::vector<std::string> survey();

  const xray::Scene& scene() const { return scene_; }
  // It grows when a survey changes the faces.
  std::int64_t revision() const { return revision_; }
  xray::Line line_of(std::span<const double> attenuations) const;
  void require_closed() const;

 private:
  struct Surface {
    std::string name;
    std::int64_t first_vertex = 0;
    std::vector<xray::Face> given;
    xray::Mesh mesh;
    // Closed, with nothing welded or dropped: it needs no repair while it has a volume.
    bool is_sound = false;
    std::string opening;  // The warning, if it is open.
  };

  static std::vector<std::string> repair(Surface& surface);
  void assemble();
  bool have_boxes_that_meet() const;

  std::vector<Surface> surfaces_;
  xray::Scene scene_;
  xray::Nesting nesting_;
  std::int64_t revision_ = 0;
  bool is_surveyed_ = false;
};

}  // namespace reprise::python
