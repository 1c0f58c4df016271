#pragma once

#include <string>
#include <string_view>

#include "harness/arrays/array.hpp"

namespace reprise::harness {

// From bytes of shape (height, width) for grey, or (height, width, 3) for red, green and blue.
std::string encode_png(const Array& pixels);

std::string to_base64(std::string_view bytes);

}  // namespace reprise::harness
