#pragma once

#include <optional>
#include <string>

#include "harness/core/arrays/array.hpp"

namespace reprise::harness {

// From FP32 of the shape (pages, rows, columns). Empty in a build without libtiff.
std::optional<std::string> encode_tiff(const Array& pages);

}  // namespace reprise::harness
