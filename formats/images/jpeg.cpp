#include <turbojpeg.h>

#include "formats/images/colour.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using Codec = std::unique_ptr<void, int (*)(tjhandle)>;

constexpr int quality = 92;

}  // namespace

Array decode_jpeg(const std::string& bytes) {
  const Codec codec(tjInitDecompress(), tjDestroy);
  const auto require = [&](int status) {
    if (status != 0)
      throw InputError(std::string("it is cut off, damaged or no JPEG file (") +
                       tjGetErrorStr2(codec.get()) + ")");
  };
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  int width = 0, height = 0, subsampling = 0, colours = 0;
  require(tjDecompressHeader3(codec.get(), data, bytes.size(), &width, &height, &subsampling,
                              &colours));
  const Array pixels = blank_colour_picture(height, width);
  require(tjDecompress2(codec.get(), data, bytes.size(), pixels.values<std::uint8_t>().data(),
                        width, 0, height, TJPF_RGB, TJFLAG_STOPONWARNING));
  return pixels;
}

std::string encode_jpeg(const Array& pixels) {
  const Codec codec(tjInitCompress(), tjDestroy);
  const auto height = static_cast<int>(pixels.spec().shape.at(0));
  const auto width = static_cast<int>(pixels.spec().shape.at(1));
  unsigned long size = tjBufSize(width, height, TJSAMP_420);
  std::string file(size, '\0');
  auto* data = reinterpret_cast<unsigned char*>(file.data());
  if (tjCompress2(codec.get(), pixels.values<std::uint8_t>().data(), width, 0, height, TJPF_RGB,
                  &data, &size, TJSAMP_420, quality, TJFLAG_NOREALLOC) != 0) {
    throw std::runtime_error(std::string("cannot make a JPEG file: ") +
                             tjGetErrorStr2(codec.get()));
  }
  file.resize(size);
  return file;
}

}  // namespace reprise::harness
