#pragma once

#include "harness/support/files.hpp"
#include "reference/xray/repair.hpp"

namespace reprise::harness::radiography {

// STL, OBJ or PLY, or .npy of the shape (triangles, 3, 3). Throws InputError.
xray::Repaired read_mesh(const Path& path);

// Three for each triangle. Throws EnvironmentError in a build without Assimp.
std::vector<xray::Vec> import_corners(std::string bytes, const std::string& format);

}  // namespace reprise::harness::radiography
