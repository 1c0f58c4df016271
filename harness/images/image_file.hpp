// Scans and pictures on disk. Every failure is an InputError that names the file.
#pragma once

#include <cstdint>
#include <functional>

#include "harness/arrays/array.hpp"
#include "harness/support/files.hpp"

namespace reprise::harness {

inline constexpr double max_pixels = 0x1p35;

struct ImageFile {
  ArraySpec spec;  // (pages, rows, columns), or (rows, columns) for one page.
  std::function<Array()> read;
  bool has_colours = false;  // Its values are then brightnesses, and no labels.
};

// Reads the header alone. The extension decides: .tif, .npy, .mhd, .mha, .png, .pgm or .pbm.
// Any other file holds bare little-endian values, of the type and shape that `raw` gives.
ImageFile open_image(const Path& path, const std::function<ArraySpec()>& raw = nullptr);

}  // namespace reprise::harness
