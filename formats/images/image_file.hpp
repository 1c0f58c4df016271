// Scans and pictures on disk. Every failure is an InputError that names the file.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "formats/units.hpp"
#include "harness/core/arrays/array.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

inline constexpr double max_pixels = 0x1p35;

struct Spacing {
  std::array<double, 3> edges{};  // Along x, y and z. 0 where the file does not say.
  std::optional<PhysicalUnit> unit;
};

struct ImageFile {
  ArraySpec spec;  // (pages, rows, columns), or (rows, columns) for one page.
  std::function<Array()> read;
  bool has_colours = false;  // Its values are then brightnesses, and no labels.
  Spacing spacing;
};

// A file with several channels, time points or variables is refused, unless one is chosen.
struct ImageChoice {
  bool can_choose = false;  // Whether the user has parameters for the next three.
  std::optional<std::int64_t> channel;
  std::optional<std::int64_t> frame;
  std::string variable;
  // The type and shape of bare little-endian values, for a file of no known extension.
  std::function<ArraySpec()> raw;
};

// Reads headers alone. The extension decides the format, and a folder holds slices.
ImageFile open_image(const Path& path, const ImageChoice& choice = {});

}  // namespace reprise::harness
