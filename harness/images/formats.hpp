// The readers behind open_image, which adds the file's name to their errors.
#pragma once

#include <bit>

#include "harness/images/image_file.hpp"

namespace reprise::harness {

ImageFile open_tiff(const Path& path);
ImageFile open_meta_image(const Path& path);
// Colours become grey.
ImageFile open_png(const Path& path);
// Black is 0, in a bitmap too.
ImageFile open_netpbm(const Path& path);

// The values fill the file from `offset` on.
ImageFile open_raw(const Path& path, const ArraySpec& spec, std::int64_t offset, std::endian order);

}  // namespace reprise::harness
