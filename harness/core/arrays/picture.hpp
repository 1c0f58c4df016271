#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "harness/core/arrays/array.hpp"

namespace reprise::harness {

// From bytes of shape (height, width) for grey, or (height, width, 3) for red, green and blue.
std::string encode_png(const Array& pixels);

using Rgb = std::array<std::uint8_t, 3>;

// A picture of a grid whose cells are `cell_aspect` times as high as wide. Its longer side has from
// 256 to 1024 pixels.
std::string paint_png(std::int64_t rows, std::int64_t columns, double cell_aspect,
                      const std::function<Rgb(std::int64_t row, std::int64_t column)>& colour);

std::string to_base64(std::string_view bytes);

}  // namespace reprise::harness
