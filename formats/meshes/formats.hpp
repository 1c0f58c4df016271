// The readers behind read_triangles, which adds the file's name to their errors.
#pragma once

#include "formats/meshes/mesh_file.hpp"

namespace reprise::harness {

Corners read_stl(std::string_view bytes);
Corners read_ply(std::string_view bytes);
// Defined only in a build with tinyobjloader.
Corners read_obj(std::string_view text);

class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  // Empty at the end.
  std::string_view next();
  void skip_line() { rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size())); }

 private:
  std::string_view rest_;
};

// Throws InputError.
double coordinate_in(std::string_view word);

// Faces that share their vertices, as OBJ and PLY have them.
struct Polygons {
  // Throws InputError.
  Corners triangles() const;

  Corners vertices;
  std::vector<std::int64_t> indices;  // From 0, one face after another.
  std::vector<std::size_t> sizes;
};

}  // namespace reprise::harness
