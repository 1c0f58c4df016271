#define TINYOBJLOADER_USE_DOUBLE

#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <charconv>
#include <cmath>
#include <sstream>

#include "formats/meshes/formats.hpp"
#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/printed.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

bool is_plain_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = NAN;
  return std::from_chars(word.begin(), word.end(), number).ptr == word.end() &&
         std::isfinite(number);
}

// tinyobjloader takes a damaged number for 0, and knows neither capitals nor continued lines. So it
// gets only the vertices and the faces, once they are known to be sound.
std::string geometry_in(std::string_view text) {
  std::string kept;
  Cells words;
  Cells more;
  for (const TextLine& line : lines_of(text)) {
    split_cells(line.text, ' ', more);
    words.insert(words.end(), more.begin(), more.end());
    if (words.back() == "\\") {
      words.pop_back();
      continue;
    }
    const bool is_vertex = same_name(words[0], "v");
    if (is_vertex || same_name(words[0], "f")) {
      words.resize(is_vertex ? 4 : std::max<std::size_t>(words.size(), 4));
      kept += is_vertex ? 'v' : 'f';
      for (std::string_view word : std::span(words).subspan(1)) {
        if (!is_vertex) word = word.substr(0, word.find('/'));
        if (!(is_vertex ? is_plain_number(word) : is_printed_integer(word) && word.size() < 10))
          throw InputError(fmt::format("line {}: {}", line.number, why_no_number(word)));
        (kept += ' ') += word;
      }
      kept += '\n';
    }
    words.clear();
  }
  return kept;
}

}  // namespace

Corners read_obj(std::string_view text) {
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* polygons, double x, double y, double z, double /*w*/) {
    static_cast<Polygons*>(polygons)->vertices.push_back({x, y, z});
  };
  callbacks.index_cb = [](void* data, tinyobj::index_t* indices, int count) {
    Polygons& polygons = *static_cast<Polygons*>(data);
    polygons.sizes.push_back(count);
    for (const tinyobj::index_t& index : std::span(indices, count))
      polygons.indices.push_back(index.vertex_index +
                                 (index.vertex_index < 0 ? std::ssize(polygons.vertices) : -1));
  };
  Polygons polygons;
  std::istringstream stream(geometry_in(text));
  if (std::string error;
      !tinyobj::LoadObjWithCallback(stream, callbacks, &polygons, nullptr, nullptr, &error))
    throw InputError(printable(error));
  return polygons.triangles();
}

}  // namespace reprise::harness
