#include "harness/core/arrays/picture.hpp"

#include <openssl/evp.h>
#include <png.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace reprise::harness {

std::string encode_png(const Array& pixels) {
  const Shape& shape = pixels.spec().shape;
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(shape.at(1)),
                  .height = static_cast<png_uint_32>(shape.at(0)),
                  .format = shape.size() == 2 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.values<std::uint8_t>().data(),
                                0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot make a PNG file: ") + image.message);
  }
  file.resize(size);
  return file;
}

std::string paint_png(std::int64_t rows, std::int64_t columns, double cell_aspect,
                      const std::function<Rgb(std::int64_t, std::int64_t)>& colour) {
  constexpr double least_side = 256;
  constexpr double most_side = 1024;
  const auto across = static_cast<double>(columns);
  const double down = static_cast<double>(rows) * cell_aspect;
  const double longer = std::max(across, down);
  const double zoom = std::min(std::ceil(least_side / longer), most_side / longer);
  const std::int64_t width = std::max(1L, std::lround(across * zoom));
  const std::int64_t height = std::max(1L, std::lround(down * zoom));
  const Array pixels({DType::u8, {height, width, 3}});
  auto next = pixels.values<std::uint8_t>().begin();
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x)
      next = std::ranges::copy(colour(y * rows / height, x * columns / width), next).out;
  }
  return encode_png(pixels);
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

}  // namespace reprise::harness
