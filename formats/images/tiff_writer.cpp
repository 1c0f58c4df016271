#include "formats/images/tiff_writer.hpp"

#include <tiffio.h>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

std::optional<std::string> encode_tiff(const Array& pages) {
  const Shape& shape = pages.spec().shape;
  const std::int64_t page_bytes = pages.spec().bytes() / shape.at(0);
  const bool is_big = shape[0] * (page_bytes + 256) >= std::int64_t{1} << 32;
  const TemporaryFolder folder;
  const Path path = folder.path() / "pages.tif";
  const auto require = [&](bool holds) {
    if (!holds) throw EnvironmentError("cannot write '" + path.string() + "'");
  };

  std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpen(path.c_str(), is_big ? "w8" : "w"),
                                                   TIFFClose);
  require(file != nullptr);
  const auto rows = static_cast<int>(shape.at(1));
  const std::initializer_list<std::pair<int, int>> tags{
      {TIFFTAG_IMAGEWIDTH, static_cast<int>(shape.at(2))},
      {TIFFTAG_IMAGELENGTH, rows},
      {TIFFTAG_ROWSPERSTRIP, rows},
      {TIFFTAG_BITSPERSAMPLE, 32},
      {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP},
      {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}};
  for (std::int64_t page = 0; page < shape[0]; ++page) {
    for (const auto& [tag, value] : tags) require(TIFFSetField(file.get(), tag, value) != 0);
    require(TIFFWriteRawStrip(file.get(), 0, pages.data() + page * page_bytes, page_bytes) >= 0);
    require(TIFFWriteDirectory(file.get()) != 0);
  }
  file.reset();
  return read_file(path, UINTMAX_MAX);
}

}  // namespace reprise::harness
