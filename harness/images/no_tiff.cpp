#include "harness/images/formats.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {

ImageFile open_tiff(const Path& path) {
  throw EnvironmentError("cannot read '" + path.string() +
                         "': this build has no libtiff. Install libtiff-dev and build again");
}

}  // namespace reprise::harness
