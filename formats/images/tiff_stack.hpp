// What a TIFF's description says of its pages, as ImageJ, OME or tifffile writes it.
#pragma once

#include "formats/images/image_file.hpp"

namespace reprise::harness {

struct TiffStack {
  // 'Z', 'C' for channels or 'T' for frames, with its length. The first changes fastest.
  std::vector<std::pair<char, std::int64_t>> axes;
  Spacing spacing;
  bool is_from_array = false;
  bool is_imagej = false;
  double slope = 1;  // Of the values that the pixels stand for.
  double offset = 0;

  // Throws InputError past 2^62.
  std::int64_t planes() const;
  std::int64_t length(char axis) const;
  std::int64_t plane_at(std::int64_t z, std::int64_t channel, std::int64_t frame) const;
};

struct TiffPlane {
  std::int64_t pixels = 0;
  std::int64_t samples = 1;
  std::array<double, 2> resolution{};  // Pixels for each unit of length along x and y, or 0.
};

// With no axes if it does not say. Throws InputError.
TiffStack described_stack(const std::string& description, const TiffPlane& plane);

}  // namespace reprise::harness
