#include "formats/vtk.hpp"

#include <fmt/format.h>

#include <bit>

#include "harness/core/arrays/array_file.hpp"

namespace reprise::harness {
namespace {

std::string big_endian(const ArrayView& values) {
  const Array copy = Array::copy_of(values);
  if (std::endian::native != std::endian::big) swap_bytes(copy);
  return std::string(copy.bytes()) + '\n';
}

const char* vtk_type_of(const CellField& field) {
  return field.values.spec.dtype == DType::f32 ? "float" : "unsigned_int";
}

}  // namespace

std::string vtk_of(const std::string& title, const std::array<std::vector<double>, 3>& edges,
                   const CellField& shown, const CellField& other) {
  std::string file = fmt::format(
      "# vtk DataFile Version 3.0\n{}\nBINARY\nDATASET RECTILINEAR_GRID\nDIMENSIONS {} {} {}\n",
      title, edges[0].size(), edges[1].size(), edges[2].size());
  for (int axis = 0; axis < 3; ++axis) {
    file += fmt::format("{}_COORDINATES {} double\n", "XYZ"[axis], edges[axis].size());
    file += big_endian(Array::of<double>({std::ssize(edges[axis])}, edges[axis]).view());
  }
  const std::int64_t cells = shown.values.spec.count();
  file += fmt::format("CELL_DATA {}\nSCALARS {} {}\nLOOKUP_TABLE default\n", cells, shown.name,
                      vtk_type_of(shown));
  file += big_endian(shown.values);
  const std::int64_t components = other.values.spec.count() / cells;
  if (components == 0) return file;
  file += fmt::format("FIELD others 1\n{} {} {} {}\n", other.name, components, cells,
                      vtk_type_of(other));
  return file + big_endian(other.values);
}

}  // namespace reprise::harness
