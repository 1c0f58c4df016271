#include "formats/images/colour.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

constexpr const char* absent =
    "this build has no JPEG library. Install libturbojpeg0-dev and build again";

}  // namespace

Array decode_jpeg(const std::string& /*bytes*/) {
  throw EnvironmentError(absent);
}

std::string encode_jpeg(const Array& /*pixels*/) {
  throw EnvironmentError(absent);
}

}  // namespace reprise::harness
