#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "formats/meshes/formats.hpp"
#include "formats/text.hpp"
#include "harness/core/arrays/dtype.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::string_view;

struct Property {
  string_view name;
  DType type;
  std::optional<DType> count_type;  // Of a list.
};

struct Element {
  string_view name;
  std::int64_t count;
  std::vector<Property> properties;
};

DType type_named(string_view name) {
  using enum DType;
  return std::array{i8, u8, i16, u16, i32, u32, f32, f64}
      [index_of_name("type", printable(std::string(name.substr(0, 20))),
                     {"char", "uchar", "short", "ushort", "int", "uint", "float", "double", "int8",
                      "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"}) %
       8];
}

std::int64_t whole(double number) {
  if (!(number >= 0 && number < 0x1p53) || number != std::floor(number))
    throw InputError(fmt::format("{} is no count or index", number));
  return static_cast<std::int64_t>(number);
}

class Body {
 public:
  Body(string_view bytes, string_view format)
      : bytes_(bytes),
        words_(bytes),
        format_(static_cast<Format>(
            index_of_name("format", printable(std::string(format)),
                          {"ascii", "binary_little_endian", "binary_big_endian"}))) {}

  // Text keeps its digits, whatever type the header names.
  double next(DType type) {
    if (format_ == Format::ascii) return coordinate_in(words_.next());
    return with_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                     std::uint32_t, float, double>(type, [&]<class T>(T) {
      std::array<char, sizeof(T)> stored{};
      if (bytes_.copy(stored.data(), sizeof(T)) < sizeof(T))
        throw InputError("it is cut off: its header promises more");
      bytes_.remove_prefix(sizeof(T));
      if (format_ == Format::big_endian) std::ranges::reverse(stored);
      return static_cast<double>(std::bit_cast<T>(stored));
    });
  }

  bool has_more() {
    return format_ == Format::ascii ? !words_.next().empty() : !trimmed(bytes_).empty();
  }

 private:
  enum class Format { ascii, little_endian, big_endian };

  string_view bytes_;
  WordReader words_;
  Format format_;
};

void read_element(const Element& element, Body& body, Polygons& polygons) {
  const bool is_vertex = element.name == "vertex";
  for (const char* axis : {"x", "y", "z"}) {
    if (is_vertex && std::ranges::count(element.properties, axis, &Property::name) != 1)
      throw InputError(fmt::format("its vertices need one property {}", axis));
  }
  for (std::int64_t i = 0; i < element.count && !element.properties.empty(); ++i) {
    if (is_vertex) polygons.vertices.emplace_back();
    for (const auto& [name, type, count_type] : element.properties) {
      const std::int64_t count = count_type ? whole(body.next(*count_type)) : 1;
      const bool is_face = element.name == "face" && name.starts_with("vertex_ind");
      if (is_face) polygons.sizes.push_back(count);
      for (std::int64_t item = 0; item < count; ++item) {
        const double number = body.next(type);
        if (is_face) polygons.indices.push_back(whole(number));
        if (is_vertex && name.size() == 1 && name[0] >= 'x' && name[0] <= 'z')
          polygons.vertices.back()[name[0] - 'x'] = number;
      }
    }
  }
}

}  // namespace

Corners read_ply(string_view bytes) {
  const std::size_t last_line = bytes.substr(0, 1 << 20).find("\nend_header");
  const std::size_t header_end = bytes.find('\n', last_line + 1);
  if (last_line == string_view::npos || header_end == string_view::npos)
    throw InputError("it is cut off, or is no PLY file: it has no end_header");
  string_view format;
  std::vector<Element> elements;
  for (const TextLine& line : lines_of(bytes.substr(0, header_end))) {
    Cells words = words_of(line.text);
    words.resize(5);
    if (words[0] == "format") format = words[1].substr(0, 30);
    if (words[0] == "element") elements.push_back({words[1], whole(coordinate_in(words[2]))});
    if (words[0] != "property" || elements.empty()) continue;
    elements.back().properties.push_back(
        words[1] == "list" ? Property{words[4], type_named(words[3]), type_named(words[2])}
                           : Property{words[2], type_named(words[1])});
  }
  Body body(bytes.substr(header_end + 1), format);
  Polygons polygons;
  for (const Element& element : elements) read_element(element, body, polygons);
  if (body.has_more()) throw InputError("it holds more than its header says");
  return polygons.triangles();
}

}  // namespace reprise::harness
