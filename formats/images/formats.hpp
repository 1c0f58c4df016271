// The readers behind open_image, which adds the file's name to their errors.
#pragma once

#include <bit>

#include "formats/images/image_file.hpp"
#include "harness/core/arrays/layout.hpp"

namespace reprise::harness {

ImageFile open_tiff(const Path& path, const ImageChoice& choice);
ImageFile open_meta_image(const Path& path, const ImageChoice& choice);
// From .npy, .npz, HDF5 or NetCDF.
ImageFile open_array_image(const Path& path, FileFormat format, const ImageChoice& choice);
ImageFile open_slices(const Path& folder, const ImageChoice& choice);
// Colours become grey.
ImageFile open_png(const Path& path);
// Black is 0, in a bitmap too.
ImageFile open_netpbm(const Path& path);

// Its values become offset + slope x value.
ImageFile calibrated(ImageFile file, double slope, double offset);

// For a message: "set HOW", if the user can.
std::string how_to_choose(const ImageChoice& choice, const std::string& how);
// Along an axis of `count` channels, or frames.
std::int64_t chosen_channel(const ImageChoice& choice, std::int64_t count);
std::int64_t chosen_frame(const ImageChoice& choice, std::int64_t count);

// `count` elements, which lie `stride` apart from `first` on.
void gather(const Array& from, std::int64_t first, std::int64_t stride, std::int64_t count,
            char* to);

// The values fill the file from `offset` on.
ImageFile open_raw(const Path& path, const ArraySpec& spec, std::int64_t offset, std::endian order);

}  // namespace reprise::harness
