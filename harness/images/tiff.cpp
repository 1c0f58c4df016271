#include <fmt/format.h>
#include <tiffio.h>

#include <array>
#include <cstring>
#include <regex>

#include "harness/images/formats.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;
using std::uint16_t;
using std::uint32_t;

class Tiff {
 public:
  explicit Tiff(const Path& path) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_first, &warning_);
    file_.reset(TIFFOpenExt(path.c_str(), "rm", options.get()));
    require(file_ != nullptr);
  }

  bool next_page() {
    const bool is_last = TIFFLastDirectory(file_.get()) != 0;
    require(is_last || TIFFReadDirectory(file_.get()) != 0);
    return !is_last;
  }

  ArraySpec page_spec() const {
    if (const int channels = tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL); channels != 1)
      throw InputError(fmt::format("it has {} colour channels; save it in grey", channels));
    return {page_type(), {tag<uint32_t>(TIFFTAG_IMAGELENGTH), tag<uint32_t>(TIFFTAG_IMAGEWIDTH)}};
  }

  std::string description() const {
    const char* text = tag<const char*>(TIFFTAG_IMAGEDESCRIPTION);
    return text == nullptr ? "" : text;
  }

  // Pixels for each unit of length, or 0.
  double resolution() const { return tag<float>(TIFFTAG_XRESOLUTION); }

  // A strip is a tile as wide as the page.
  void read_page(char* pixels) const {
    TIFF* const file = file_.get();
    const ArraySpec page = page_spec();
    const int64_t height = page.shape[0];
    const int64_t width = page.shape[1];
    const int64_t bytes = element_bytes(page.dtype);
    const bool tiled = TIFFIsTiled(file) != 0;
    const bool packed = tag<uint16_t>(TIFFTAG_BITSPERSAMPLE) == 1;
    const int64_t tile_width = tiled ? tag<uint32_t>(TIFFTAG_TILEWIDTH) : width;
    const int64_t tile_height = tag<uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    const int64_t pitch = tiled ? TIFFTileRowSize(file) : TIFFScanlineSize(file);
    const Array tile({DType::u8, {tiled ? TIFFTileSize(file) : TIFFStripSize(file)}});
    require(tile_width > 0 && tile_height > 0);
    const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;

    uint32_t index = 0;
    for (int64_t top = 0; top < height; top += tile_height) {
      for (int64_t left = 0; left < width; left += tile_width) {
        const int64_t rows = std::min(tile_height, height - top);
        const int64_t columns = std::min(tile_width, width - left);
        require(decode(file, index++, tile.data(), tile.spec().bytes()) >= rows * pitch);
        for (int64_t row = 0; row < rows; ++row) {
          const char* from = tile.data() + row * pitch;
          char* to = pixels + ((top + row) * width + left) * bytes;
          if (!packed) std::memcpy(to, from, columns * bytes);
          for (int64_t x = 0; packed && x < columns; ++x)
            to[x] = static_cast<char>(from[x / 8] >> (7 - x % 8) & 1);
        }
      }
    }
  }

 private:
  static int keep_first(TIFF* /*file*/, void* kept, const char* /*module*/, const char* format,
                        va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    if (auto& message = *static_cast<std::string*>(kept); message.empty()) message = text.data();
    return 1;
  }

  // libtiff may report a broken chain of pages and still succeed.
  void require(bool succeeded) const {
    if (!succeeded || !error_.empty())
      throw InputError("it is cut off, damaged or no TIFF file (" + error_ + ")");
  }

  template <class T>
  T tag(uint32_t name) const {
    T value{};
    TIFFGetFieldDefaulted(file_.get(), name, &value);
    return value;
  }

  DType page_type() const {
    const int bits = tag<uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const int format = tag<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    if (bits == 1) return DType::u8;
    const bool is_real = format == SAMPLEFORMAT_IEEEFP;
    if (format > SAMPLEFORMAT_VOID || !std::has_single_bit(0U + bits) || bits > 64 ||
        bits < (is_real ? 16 : 8)) {
      throw InputError(fmt::format("its {}-bit pixels are not read; save 8, 16 or 32 bits", bits));
    }
    const char kind = is_real ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
    return dtype_named(fmt::format("{}{}", kind, bits));
  }

  std::string error_;
  std::string warning_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> file_{nullptr, TIFFClose};
};

// ImageJ gives a stack past 4 GB one page's header, which would pass for a flat picture.
void require_all_pages(const std::string& description, int64_t pages) {
  static const std::regex images(R"(\nimages=(\d{1,9}))");
  static const std::regex channels(R"(\nchannels=([2-9]|\d\d))");
  if (!description.starts_with("ImageJ")) return;
  if (std::regex_search(description, channels))
    throw InputError("its pages are of several channels; save one");
  if (std::smatch found;
      std::regex_search(description, found, images) && std::stoll(found[1]) != pages) {
    throw InputError(fmt::format("it describes {} images, and has {} pages; export it as raw data",
                                 found.str(1), pages));
  }
}

void require_cubic(const std::string& description, double resolution) {
  static const std::regex spacing(R"(\nspacing=([\d.eE+-]{1,30}))");
  std::smatch found;
  if (!description.starts_with("ImageJ") || !std::regex_search(description, found, spacing)) return;
  const double ratio = std::strtod(found.str(1).c_str(), nullptr) * resolution;
  if (ratio > 0 && std::abs(ratio - 1) > 0.01) {
    throw InputError(
        fmt::format("its pages are {:.3g} pixels apart; resample it to cubic voxels", ratio));
  }
}

}  // namespace

ImageFile open_tiff(const Path& path) {
  Tiff tiff(path);
  const ArraySpec page = tiff.page_spec();
  const std::string description = tiff.description();
  const double resolution = tiff.resolution();
  int64_t pages = 1;
  for (; tiff.next_page(); ++pages) {
    if (tiff.page_spec() != page) {
      throw InputError(fmt::format("page {} is {}, and page 1 is {}", pages + 1,
                                   tiff.page_spec().text(), page.text()));
    }
  }
  require_all_pages(description, pages);
  if (pages > 1) require_cubic(description, resolution);
  const ArraySpec spec{page.dtype, {pages, page.shape[0], page.shape[1]}};
  return {spec, [=] {
            Array values(spec);
            Tiff again(path);
            for (int64_t z = 0; z < pages; ++z, again.next_page()) {
              if (again.page_spec() != page) throw InputError("it changed while it was read");
              again.read_page(values.data() + z * page.bytes());
            }
            return values;
          }};
}

}  // namespace reprise::harness
