#include "harness/images/colour.hpp"

#include <fmt/format.h>
#include <png.h>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_file_bytes = 1 << 30;

// What is transparent becomes black.
Array decode_png(const std::string& bytes) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_imagep)> owner(&image, png_image_free);
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) != 0) {
    const Array pixels = blank_colour_picture(image.height, image.width);
    const png_color black{};
    image.format = PNG_FORMAT_RGB;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    if (png_image_finish_read(&image, &black, pixels.data(), 0, nullptr) != 0) return pixels;
  }
  throw InputError(fmt::format("it is cut off, damaged or no PNG file ({})", image.message));
}

}  // namespace

Array blank_colour_picture(std::int64_t height, std::int64_t width) {
  if (height * width > max_colour_pixels)
    throw InputError(fmt::format("its {} x {} pixels are over the limit of 2^27", width, height));
  return Array({DType::u8, {height, width, 3}});
}

Array read_colour_picture(const Path& path) {
  const std::string bytes = read_file(path, max_file_bytes);
  const auto ends_in = [&](const char* extension) {
    return same_name(path.extension().string(), extension);
  };
  try {
    if (ends_in(".png")) return decode_png(bytes);
    if (ends_in(".jpg") || ends_in(".jpeg")) return decode_jpeg(bytes);
    throw InputError("its name must end in .png, .jpg or .jpeg");
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), error.what()));
  }
}

}  // namespace reprise::harness
