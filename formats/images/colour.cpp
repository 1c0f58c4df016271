#include "formats/images/colour.hpp"

#include <fmt/format.h>

#include "formats/images/png_reader.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_file_bytes = 1 << 30;

Array decode_png(std::string bytes) {
  PngReader png(std::move(bytes));
  return png.fill(blank_colour_picture(png.header().height, png.header().width), PNG_FORMAT_RGB,
                  PNG_IMAGE_FLAG_16BIT_sRGB);
}

}  // namespace

Array blank_colour_picture(std::int64_t height, std::int64_t width) {
  if (height * width > max_colour_pixels)
    throw InputError(fmt::format("its {} x {} pixels are over the limit of 2^27", width, height));
  return Array({DType::u8, {height, width, 3}});
}

Array read_colour_picture(const Path& path) {
  std::string bytes = read_file(path, max_file_bytes);
  const auto ends_in = [&](const char* extension) {
    return same_name(path.extension().string(), extension);
  };
  try {
    if (ends_in(".png")) return decode_png(std::move(bytes));
    if (ends_in(".jpg") || ends_in(".jpeg")) return decode_jpeg(bytes);
    throw InputError("its name must end in .png, .jpg or .jpeg");
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), error.what()));
  }
}

}  // namespace reprise::harness
