// Pictures in colour, as bytes of shape (height, width, 3).
#pragma once

#include "harness/core/arrays/array.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

inline constexpr std::int64_t max_colour_pixels = 1 << 27;

// From a .png, .jpg or .jpeg file. Throws InputError, which names it.
Array read_colour_picture(const Path& path);

// Both throw EnvironmentError in a build without TurboJPEG.
Array decode_jpeg(const std::string& bytes);
std::string encode_jpeg(const Array& pixels);

// Throws InputError past max_colour_pixels.
Array blank_colour_picture(std::int64_t height, std::int64_t width);

}  // namespace reprise::harness
