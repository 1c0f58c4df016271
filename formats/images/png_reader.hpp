// A PNG file in memory, with its header read. Throws InputError.
#pragma once

#include <png.h>

#include <string>
#include <utility>

#include "harness/core/arrays/array.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {

class PngReader {
 public:
  explicit PngReader(std::string bytes) : bytes_(std::move(bytes)) {
    require(png_image_begin_read_from_memory(&image_, bytes_.data(), bytes_.size()));
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_image_free(&image_); }

  const png_image& header() const { return image_; }

  // `format` and `flags` are libpng's. What is transparent becomes black.
  Array fill(Array pixels, png_uint_32 format, png_uint_32 flags = 0) {
    const png_color black{};
    image_.format = format;
    image_.flags |= flags;
    require(png_image_finish_read(&image_, &black, pixels.data(), 0, nullptr));
    return pixels;
  }

 private:
  void require(int succeeded) const {
    if (succeeded == 0)
      throw InputError(std::string("it is cut off, damaged or no PNG file (") + image_.message +
                       ")");
  }

  std::string bytes_;
  png_image image_{.version = PNG_IMAGE_VERSION};
};

}  // namespace reprise::harness
