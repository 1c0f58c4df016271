#include <fmt/format.h>

#include <cstring>

#include "formats/meshes/formats.hpp"
#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t header_bytes = 84;
constexpr std::size_t triangle_bytes = 50;  // A normal, three corners and two spare bytes.

Corners read_binary(std::string_view bytes) {
  std::uint32_t triangles = 0;
  std::memcpy(&triangles, &bytes[header_bytes - sizeof triangles], sizeof triangles);
  const std::size_t needed = header_bytes + triangle_bytes * triangles;
  if (bytes.size() < needed || bytes.size() >= needed + triangle_bytes) {
    throw InputError(fmt::format("{}: {} triangles need {} bytes, and it has {}",
                                 bytes.size() < needed ? "it is cut off" : "it is too long",
                                 triangles, needed, bytes.size()));
  }
  Corners corners(3 * std::size_t{triangles});
  for (std::size_t i = 0; i < corners.size(); ++i) {
    std::array<float, 3> corner{};
    std::memcpy(corner.data(),
                &bytes[header_bytes + i / 3 * triangle_bytes + (i % 3 + 1) * sizeof corner],
                sizeof corner);
    corners[i] = {corner[0], corner[1], corner[2]};
  }
  return corners;
}

// The normals are not used, and are often NaN.
Corners read_ascii(std::string_view text) {
  Corners corners;
  std::size_t facets = 0;
  bool has_ended = false;
  for (WordReader words(text); !words.at_end();) {
    const std::string_view word = words.next();
    const auto is = [&](std::string_view keyword) {
      return word.size() == keyword.size() && same_name(word, keyword);
    };
    if (is("vertex")) {
      for (double& coordinate : corners.emplace_back()) coordinate = coordinate_in(words.next());
    } else if (is("endfacet") && corners.size() != 3 * ++facets) {
      throw InputError(fmt::format("facet {} does not have three vertices", facets));
    }
    has_ended = is("endsolid") || (has_ended && !is("facet"));
    if (is("solid") || is("endsolid")) words.skip_line();
  }
  if (!has_ended || corners.size() != 3 * facets)
    throw InputError("it is cut off, or is no STL file: it does not end with endsolid");
  return corners;
}

}  // namespace

// A binary one may begin with "solid" too, but the top byte of its count of triangles is no text.
Corners read_stl(std::string_view bytes) {
  const bool is_binary =
      bytes.size() >= header_bytes && static_cast<unsigned char>(bytes[header_bytes - 1]) < '\t';
  return is_binary ? read_binary(bytes) : read_ascii(bytes);
}

}  // namespace reprise::harness
