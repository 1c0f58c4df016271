#include "formats/meshes/mesh_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "formats/gzip_file.hpp"
#include "formats/meshes/formats.hpp"
#include "formats/naming.hpp"
#include "formats/text.hpp"
#include "harness/core/arrays/array_file.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_file_bytes = (1ULL << 31) - 1;

Corners corners_in(const Array& triangles) {
  const Shape& shape = triangles.spec().shape;
  if (shape.size() != 3 || shape[1] != 3 || shape[2] != 3 || is_complex(triangles.spec().dtype))
    throw InputError("it must be real, of the shape (triangles, 3, 3), not " +
                     triangles.spec().text());
  const Array numbers = triangles.converted(DType::f64);
  Corners corners(3 * shape[0]);
  std::ranges::copy(numbers.bytes(), reinterpret_cast<char*>(corners.data()));
  return corners;
}

Corners read_by_extension(const Path& path) {
  const std::string format = boost::to_lower_copy(without_gz(path).extension().string());
  if (format == ".npy") return corners_in(ArrayFile(path).read_as_floating_point());
  if (format != ".stl" && format != ".obj" && format != ".ply")
    throw InputError("its name must end in .stl, .obj, .ply or .npy");
  const std::string bytes = read_unzipped(path, max_file_bytes);
  if (bytes.empty()) throw InputError("the file is empty");
  if (format == ".stl") return read_stl(bytes);
  if (format == ".ply") return read_ply(bytes);
  if constexpr (REPRISE_OBJ) return read_obj(bytes);
  throw InputError("this build lacks its library: install libtinyobjloader-dev and build again");
}

}  // namespace

std::string_view WordReader::next() {
  const auto start = std::ranges::find_if_not(rest_, is_space);
  const auto end = std::find_if(start, rest_.end(), is_space);
  rest_ = {end, rest_.end()};
  return {start, end};
}

double coordinate_in(std::string_view word) {
  const std::optional<double> number = number_in(word);
  if (!number || word.find(',') != std::string_view::npos)
    throw InputError(word.empty() ? "it is cut off, or a number is missing" : why_no_number(word));
  return *number;
}

Corners read_triangles(const Path& path) {
  return naming("read", path, [&] { return read_by_extension(path); });
}

}  // namespace reprise::harness
