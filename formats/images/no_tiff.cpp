#include "formats/images/formats.hpp"
#include "formats/images/tiff_writer.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {

ImageFile open_tiff(const Path& path, const ImageChoice& /*choice*/) {
  throw EnvironmentError("cannot read '" + path.string() +
                         "': this build has no libtiff. Install libtiff-dev and build again");
}

std::optional<std::string> encode_tiff(const Array& /*pages*/) {
  return std::nullopt;
}

}  // namespace reprise::harness
