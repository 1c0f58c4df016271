// Surfaces on disk, with all the digits that the file has.
#pragma once

#include <array>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

using Corner = std::array<double, 3>;
using Corners = std::vector<Corner>;

// Three corners for each triangle, from STL, OBJ or PLY, which may be in gzip, or from .npy of the
// shape (triangles, 3, 3). Throws InputError, which names the file.
Corners read_triangles(const Path& path);

}  // namespace reprise::harness
