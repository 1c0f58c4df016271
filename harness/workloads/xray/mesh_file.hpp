#pragma once

#include "harness/core/support/files.hpp"
#include "reference/xray/repair.hpp"

namespace reprise::harness::xray_adapter {

// STL, OBJ or PLY, or .npy of the shape (triangles, 3, 3). Throws InputError.
xray::Repaired read_mesh(const Path& path);

}  // namespace reprise::harness::xray_adapter
