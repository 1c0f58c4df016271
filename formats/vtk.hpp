// VTK's legacy binary format, which ParaView reads.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/core/arrays/array.hpp"

namespace reprise::harness {

// Of FP32 or unsigned 32-bit values, with x fastest. `other` may have several for each cell, or
// none.
struct CellField {
  std::string name;
  ArrayView values;
};

// A rectilinear grid, from the edges of its cells along x, y and z. A viewer shows `shown` first.
std::string vtk_of(const std::string& title, const std::array<std::vector<double>, 3>& edges,
                   const CellField& shown, const CellField& other);

}  // namespace reprise::harness
