// Assimp 5.2 takes a file that is cut off for a smaller mesh, or hangs on it, and skips STL's
// keywords in capitals. So it is given only whole files, in the form that it expects.
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <cstring>
#include <sstream>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/workloads/xray/mesh_file.hpp"

namespace reprise::harness::radiography {
namespace {

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_triangle_bytes = 50;

std::string_view last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(text.find_last_of("\r\n") + 1);
}

// Without indents, comments, or STL's normals, which are not used and are often NaN.
std::string tidy(const std::string& text) {
  std::string tidied;
  std::istringstream lines(boost::replace_all_copy(text, "\r", "\n"));
  for (std::string line; std::getline(lines, line);) {
    boost::trim(line, std::locale::classic());
    if (line.starts_with("facet") && line.find("loop") == std::string::npos)
      line = "facet normal 0 0 0";
    line.erase(std::min(line.find('#'), line.size()));
    if (!line.empty()) tidied.append(boost::trim_right_copy(line, std::locale::classic())) += '\n';
  }
  return tidied;
}

// Returns the count of triangles. A binary one may begin with "solid" too, but the top byte of its
// count of triangles is no text.
std::size_t prepare_stl(std::string& bytes) {
  if (bytes.size() >= stl_header_bytes &&
      static_cast<unsigned char>(bytes[stl_header_bytes - 1]) < '\t') {
    std::uint32_t triangles = 0;
    std::memcpy(&triangles, &bytes[stl_header_bytes - sizeof triangles], sizeof triangles);
    const std::size_t needed = stl_header_bytes + stl_triangle_bytes * triangles;
    if (bytes.size() >= needed && bytes.size() < needed + stl_triangle_bytes) {
      bytes.resize(needed);
      return triangles;
    }
    throw InputError(fmt::format("{}: {} triangles need {} bytes, and it has {}",
                                 bytes.size() < needed ? "it is cut off" : "it is too long",
                                 triangles, needed, bytes.size()));
  }
  bytes = tidy(boost::to_lower_copy(bytes, std::locale::classic()));
  if (last_line(bytes).find("endsolid") == std::string::npos)
    throw InputError("it is cut off, or is no STL file: it does not end with endsolid");
  std::size_t facets = 0;
  for (std::size_t at = 0; (at = bytes.find("endfacet", at + 1)) != std::string::npos;) ++facets;
  return facets;
}

double bytes_of_ply_type(const std::string& type) {
  if (type == "double" || type.ends_with("64")) return 8;
  if (type.ends_with("short") || type.ends_with("16")) return 2;
  return type.ends_with("char") || type.ends_with("8") ? 1 : 4;
}

void prepare_ply(std::string& bytes) {
  const std::size_t header_end = bytes.find('\n', bytes.find("\nend_header") + 1);
  if (bytes.find("\nend_header") == std::string::npos || header_end == std::string::npos)
    throw InputError("it is cut off, or is no PLY file: it has no end_header");
  bool is_text = false;
  bool ends_with_faces = false;
  double count = 0;
  double lines = 0;
  double least_bytes = 0;
  std::istringstream header(bytes.substr(0, header_end));
  for (std::string line; std::getline(header, line);) {
    std::array<std::string, 5> words;
    std::istringstream(line) >> words[0] >> words[1] >> words[2] >> words[3] >> words[4];
    if (words[0] == "format") is_text = words[1] == "ascii";
    if (words[0] == "element") {
      lines += count = std::abs(std::strtod(words[2].c_str(), nullptr));
      ends_with_faces = words[1] == "face";
    }
    if (words[0] != "property") continue;
    const int least_items = words[4].starts_with("vertex_ind") ? 3 : 0;
    least_bytes += count * (words[1] != "list" ? bytes_of_ply_type(words[1])
                                               : bytes_of_ply_type(words[2]) +
                                                     least_items * bytes_of_ply_type(words[3]));
  }

  const std::string_view body = std::string_view(bytes).substr(header_end + 1);
  bool is_whole = static_cast<double>(body.size()) >= least_bytes;
  if (is_text) {
    std::istringstream last{std::string(last_line(body))};
    const std::vector<double> numbers(std::istream_iterator<double>{last}, {});
    is_whole =
        static_cast<double>(std::ranges::count(body, '\n') + (body.ends_with('\n') ? 0 : 1)) >=
            lines &&
        !numbers.empty() && (!ends_with_faces || static_cast<double>(numbers.size()) > numbers[0]);
  }
  if (!is_whole) throw InputError("it is cut off: its header promises more");
  // After a bare line feed, Assimp would swallow a first byte of 10.
  if (bytes[header_end - 1] != '\r') bytes.insert(header_end, "\r");
  bytes += "\n\n";
}

std::span<aiMesh*> meshes_of(const Assimp::Importer& importer) {
  const aiScene* scene = importer.GetScene();
  if (scene != nullptr) return {scene->mMeshes, scene->mNumMeshes};
  throw InputError(printable(
      boost::replace_all_copy(std::string(importer.GetErrorString()), "$$$___magic___$$$", "it")));
}

}  // namespace

std::vector<xray::Vec> import_corners(std::string bytes, const std::string& format) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  const std::size_t promised = format == "stl" ? prepare_stl(bytes) : 0;
  if (format == "ply") prepare_ply(bytes);
  if (format == "obj") bytes = tidy(bytes);

  Assimp::Importer importer;
  importer.ReadFileFromMemory(bytes.data(), bytes.size(), aiProcess_ValidateDataStructure,
                              format.c_str());
  const auto is_polygon = [](const aiFace& face) { return face.mNumIndices > 3; };
  if (std::ranges::any_of(meshes_of(importer), [&](const aiMesh* mesh) {
        return std::any_of(mesh->mFaces, mesh->mFaces + mesh->mNumFaces, is_polygon);
      })) {
    importer.ApplyPostProcessing(aiProcess_Triangulate);
  }

  std::vector<xray::Vec> corners;
  for (const aiMesh* mesh : meshes_of(importer)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      if (face.mNumIndices != 3) continue;  // A point or a line.
      for (const unsigned index : std::span(face.mIndices, 3)) {
        const aiVector3D& vertex = mesh->mVertices[index];
        corners.push_back({vertex.x, vertex.y, vertex.z});
      }
    }
  }
  if (corners.size() / 3 < promised)
    throw InputError(
        fmt::format("only {} of its {} facets can be read", corners.size() / 3, promised));
  return corners;
}

}  // namespace reprise::harness::radiography
