// Formats of one picture.

#include <cctype>
#include <limits>

#include "formats/images/formats.hpp"
#include "formats/images/png_reader.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;

constexpr std::uintmax_t max_png_bytes = std::uintmax_t{1} << 31;
constexpr std::size_t png_signature = 8;
constexpr std::size_t chunk_frame = 12;  // Its length, type and checksum.

// The contents of a chunk that comes before the pixels, or nothing.
std::string_view chunk_in(std::string_view png, std::string_view type) {
  for (std::size_t at = png_signature;
       at + chunk_frame <= png.size() && png.substr(at + 4, 4) != "IDAT";) {
    const std::size_t length = png_get_uint_32(reinterpret_cast<png_const_bytep>(&png[at]));
    if (png.substr(at + 4, 4) == type) return png.substr(at + 8, length);
    at += chunk_frame + length;
  }
  return {};
}

// libpng would correct the pixels for a display, by these chunks. Measured values must stay as they
// are.
std::string without_colour_space(std::string png) {
  for (const char* type : {"gAMA", "sRGB", "iCCP"}) {
    if (const std::string_view chunk = chunk_in(png, type); !chunk.empty())
      png.erase(chunk.data() - png.data() - 8, chunk_frame + chunk.size());
  }
  return png;
}

std::istream& skip_comments(std::istream& file) {
  while ((file >> std::ws).peek() == '#')
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  return file;
}

int64_t next_number(std::istream& file, int64_t least, int64_t most, const std::string& what) {
  int64_t number = 0;
  if (!(skip_comments(file) >> number)) throw InputError(what + " is missing or is no number");
  if (number < least || number > most)
    throw InputError(what + " is out of range: " + std::to_string(number));
  return number;
}

// A bitmap's digits need no spaces between them, and its 1 is black.
Array read_text_pixels(std::istream& file, const Shape& shape, bool is_bitmap, int64_t white) {
  Array pixels({DType::u16, shape});
  for (std::uint16_t& pixel : pixels.values<std::uint16_t>()) {
    const int64_t value =
        is_bitmap ? '1' - skip_comments(file).get() : next_number(file, 0, white, "a pixel");
    if (value < 0 || value > white) throw InputError("a pixel is missing, or is neither 0 nor 1");
    pixel = static_cast<std::uint16_t>(value);
  }
  if (skip_comments(file).peek() != EOF)
    throw InputError("it has more pixels than its header says");
  return pixels;
}

Array unpack_bitmap(const Array& rows, const Shape& shape) {
  Array pixels({DType::u8, shape});
  const int64_t pitch = rows.spec().shape[1];
  for (int64_t y = 0; y < shape[0]; ++y) {
    for (int64_t x = 0; x < shape[1]; ++x)
      pixels.data()[y * shape[1] + x] =
          (rows.data()[y * pitch + x / 8] >> (7 - x % 8) & 1) == 0 ? 1 : 0;
  }
  return pixels;
}

}  // namespace

ImageFile open_png(const Path& path) {
  const auto open = [path] {
    return PngReader(without_colour_space(read_file(path, max_png_bytes)));
  };
  const std::string bytes = read_file(path, max_png_bytes);
  const PngReader png(bytes);
  if (!chunk_in(bytes, "acTL").empty())
    throw InputError("it is animated; save one frame, or a folder of slices");
  bool has_colours = (png.header().format & PNG_FORMAT_FLAG_COLOR) != 0;
  if ((png.header().format & PNG_FORMAT_FLAG_COLORMAP) != 0) {
    const std::string_view palette = chunk_in(bytes, "PLTE");
    has_colours = false;
    for (std::size_t i = 0; i < palette.size(); ++i)
      has_colours |= palette[i] != palette[i - i % 3];
  }
  Spacing spacing;
  const std::string_view resolution = chunk_in(bytes, "pHYs");
  for (std::size_t axis = 0; axis < 2 && resolution.size() >= 8; ++axis)
    spacing.edges[axis] =
        1.0 /
        std::max(1U, png_get_uint_32(reinterpret_cast<png_const_bytep>(&resolution[4 * axis])));
  const png_uint_32 wide = png.header().format & PNG_FORMAT_FLAG_LINEAR;
  const ArraySpec spec{wide != 0 ? DType::u16 : DType::u8,
                       {png.header().height, png.header().width}};
  return {spec, [=] { return open().fill(Array(spec), wide); }, has_colours, spacing};
}

ImageFile open_netpbm(const Path& path) {
  std::ifstream file = open_input(path);
  const int letter = file.get();
  const int kind = file.get() - '0';
  if (letter != 'P' || kind < 1 || kind > 5 || kind == 3)
    throw InputError("it does not start with P1, P2, P4 or P5, as a PBM or PGM file does");
  const bool is_bitmap = kind == 1 || kind == 4;
  const int64_t width = next_number(file, 1, 1 << 24, "the width");
  const Shape shape{next_number(file, 1, 1 << 24, "the height"), width};
  const int64_t white = is_bitmap ? 1 : next_number(file, 1, 65535, "the greatest grey value");
  if (std::isspace(file.get()) == 0) throw InputError("no pixels follow its header");
  const int64_t offset = file.tellg();

  if (kind == 5)
    return open_raw(path, {white > 255 ? DType::u16 : DType::u8, shape}, offset, std::endian::big);
  if (kind == 4) {
    const ImageFile rows =
        open_raw(path, {DType::u8, {shape[0], (width + 7) / 8}}, offset, std::endian::big);
    return {{DType::u8, shape}, [=] { return unpack_bitmap(rows.read(), shape); }};
  }
  return {{DType::u16, shape}, [=] {
            std::ifstream again = open_input(path);
            return read_text_pixels(again.seekg(offset), shape, is_bitmap, white);
          }};
}

}  // namespace reprise::harness
