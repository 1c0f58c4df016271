#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "formats/images/formats.hpp"
#include "formats/images/tiff_stack.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;
using std::uint16_t;
using std::uint32_t;

constexpr int64_t spare_tile_bytes = 1 << 28;  // A tile may reach past its page.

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

  // Where each page's directory is. A preview is no page.
  std::vector<std::uint64_t> pages() {
    std::vector<std::uint64_t> offsets;
    while (true) {
      if ((tag<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0)
        offsets.push_back(TIFFCurrentDirOffset(file_.get()));
      if (TIFFLastDirectory(file_.get()) != 0) break;
      require(TIFFReadDirectory(file_.get()) != 0);
    }
    require(!offsets.empty());
    return offsets;
  }

  void turn_to(std::uint64_t page) {
    require(TIFFCurrentDirOffset(file_.get()) == page ||
            TIFFSetSubDirectory(file_.get(), page) != 0);
  }

  template <class T>
  T tag(uint32_t name, T value = {}) const {
    TIFFGetFieldDefaulted(file_.get(), name, &value);
    return value;
  }

  int64_t samples() const { return tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL); }
  int bits() const { return tag<uint16_t>(TIFFTAG_BITSPERSAMPLE); }
  int photometric() const { return tag<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK); }
  int orientation() const { return tag<uint16_t>(TIFFTAG_ORIENTATION); }

  // As it is stored.
  ArraySpec page_spec() const {
    return {page_type(), {tag<uint32_t>(TIFFTAG_IMAGELENGTH), tag<uint32_t>(TIFFTAG_IMAGEWIDTH)}};
  }

  // Red, green and blue from 0 to 255 for each index, or nothing.
  std::vector<std::array<int, 3>> palette() const {
    std::array<uint16_t*, 3> map{};
    if (photometric() != PHOTOMETRIC_PALETTE) return {};
    require(bits() <= 16 &&
            TIFFGetField(file_.get(), TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]) != 0);
    std::vector<std::array<int, 3>> colours(std::size_t{1} << bits());
    // Some writers forget to scale bytes to 16 bits.
    const int shift =
        std::ranges::any_of(map,
                            [&](uint16_t* levels) {
                              return *std::max_element(levels, levels + colours.size()) > 255;
                            })
            ? 8
            : 0;
    for (std::size_t i = 0; i < colours.size(); ++i)
      colours[i] = {map[0][i] >> shift, map[1][i] >> shift, map[2][i] >> shift};
    return colours;
  }

  // One sample of the pixels at the depth `z` of this page.
  Array read_plane(const Path& path, int64_t z, int64_t sample, int64_t depth) const {
    TIFF* const file = file_.get();
    const Array plane(page_spec());
    const int64_t height = plane.spec().shape[0];
    const int64_t width = plane.spec().shape[1];
    const bool is_planar = tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const int64_t stride = is_planar ? 1 : samples();
    const bool tiled = TIFFIsTiled(file) != 0;
    const int64_t tile_depth = tiled ? tag<uint32_t>(TIFFTAG_TILEDEPTH) : depth;
    const bool is_run = tile_depth > 1;
    // A strip is a tile as wide as the page.
    const int64_t tile_width = tiled ? tag<uint32_t>(TIFFTAG_TILEWIDTH) : width;
    const int64_t tile_height =
        is_run && !tiled ? height
                         : tag<uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    const int64_t pitch = tiled ? TIFFTileRowSize(file) : TIFFScanlineSize(file);
    const int64_t bytes = element_bytes(plane.spec().dtype);
    const int64_t tile_bytes = is_run  ? tile_height * pitch
                               : tiled ? TIFFTileSize(file)
                                       : TIFFStripSize(file);
    require(tile_width > 0 && tile_height > 0 && tile_depth > 0 &&
            tile_bytes / stride < plane.spec().bytes() + spare_tile_bytes / stride);
    const Array tile({plane.spec().dtype, {tile_bytes / bytes}});

    for (int64_t top = 0; top < height; top += tile_height) {
      for (int64_t left = 0; left < width; left += tile_width) {
        const int64_t rows = std::min(tile_height, height - top);
        const int64_t columns = std::min(tile_width, width - left);
        const auto at = [](int64_t index) { return static_cast<uint32_t>(index); };
        const auto own = static_cast<uint16_t>(is_planar ? sample : 0);
        const uint32_t index = tiled ? TIFFComputeTile(file, at(left), at(top), at(z), own)
                                     : TIFFComputeStrip(file, at(top), own);
        const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        const int64_t filled = is_run ? read_run(path, index, z % tile_depth, tile)
                                      : decode(file, index, tile.data(), tile_bytes);
        require(filled >= rows * pitch && 8 * pitch >= columns * stride * bits());
        for (int64_t row = 0; row < rows; ++row) {
          const int64_t start = row * pitch / bytes;
          char* to = plane.data() + ((top + row) * width + left) * bytes;
          bits() < 8 ? unpack(tile.data() + start, sample - own, stride, columns, to)
                     : gather(tile, start + sample - own, stride, columns, to);
        }
      }
    }
    return plane;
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
      throw InputError("it is cut off, damaged or no TIFF file (" + printable(error_) + ")");
  }

  void unpack(const char* from, int64_t first, int64_t stride, int64_t count, char* to) const {
    const int size = bits();
    for (int64_t x = 0, bit = first * size; x < count; ++x, bit += stride * size)
      to[x] = static_cast<char>(from[bit / 8] >> (8 - size - bit % 8) & ((1 << size) - 1));
  }

  // libtiff sees only the first plane of a deep tile or strip. ImageJ past 4 GB, and tifffile on
  // request, put all planes behind the first, with no directories.
  int64_t read_run(const Path& path, uint32_t tile, int64_t z, const Array& plane) const {
    if (tag<uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
        (samples() > 1 && tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE))
      throw InputError("its stack is in one directory, and compressed or planar; save it as pages");
    const int64_t bytes = plane.spec().bytes();
    const auto start = static_cast<int64_t>(TIFFGetStrileOffset(file_.get(), tile) % (1ULL << 62));
    const int64_t filled =
        open_input(path).seekg(start + z * bytes).read(plane.data(), bytes).gcount();
    if (TIFFIsByteSwapped(file_.get()) != 0) swap_bytes(plane);
    return filled;
  }

  DType page_type() const {
    const int bits = this->bits();
    const int format = tag<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    if (bits == 1 || bits == 2 || bits == 4) return DType::u8;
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

// The pixels as a viewer shows them: the darkest is 0, and a palette's colours are brightnesses.
class Shades {
 public:
  Shades(const Tiff& tiff, const TiffStack& stack)
      : dtype_(tiff.page_spec().dtype), bits_(tiff.bits()) {
    const int photometric = tiff.photometric();
    is_inverted_ = photometric == PHOTOMETRIC_MINISWHITE;
    if (photometric > PHOTOMETRIC_PALETTE)
      throw InputError(
          fmt::format("its photometric interpretation is {}; save it in grey", photometric));
    if ((is_inverted_ || photometric == PHOTOMETRIC_PALETTE) && !is_integer(dtype_))
      throw InputError(
          "its real values are marked as white at zero, or as a palette's; save it with black at "
          "zero");
    // tifffile marks booleans so, and leaves their values as they are.
    if (is_inverted_ && bits_ == 1 && stack.is_from_array)
      throw InputError(
          "its bits say that 0 is white, but they came from an array, where it is false; save it "
          "with photometric='minisblack'");
    for (const auto& [red, green, blue] : tiff.palette()) {
      has_colours |= red != green || green != blue;
      const auto light = [](int level) { return std::pow(level / 255.0, 2.2); };
      const double mixed = 0.2126 * light(red) + 0.7152 * light(green) + 0.0722 * light(blue);
      greys_.push_back(static_cast<std::uint8_t>(std::lround(255 * std::pow(mixed, 1 / 2.2))));
    }
    // ImageJ's colours are only a way to look at its values.
    if (stack.is_imagej && std::exchange(has_colours, false)) greys_.clear();
  }

  DType dtype() const { return greys_.empty() ? dtype_ : DType::u8; }

  Array of(const Array& plane) const {
    for (int64_t i = 0, bytes = plane.spec().bytes(); is_inverted_ && i < bytes; ++i)
      plane.data()[i] = static_cast<char>(plane.data()[i] ^ ((1 << std::min(bits_, 8)) - 1));
    if (greys_.empty()) return plane;
    Array shown({DType::u8, plane.spec().shape});
    with_type<std::uint8_t, uint16_t>(bits_ > 8 ? DType::u16 : DType::u8, [&]<class T>(T) {
      std::ranges::transform(
          std::span(reinterpret_cast<const T*>(plane.data()), plane.spec().count()),
          shown.values<std::uint8_t>().begin(), [&](T index) { return greys_[index]; });
    });
    return shown;
  }

  bool has_colours = false;

 private:
  DType dtype_;
  int bits_;
  bool is_inverted_ = false;
  std::vector<std::uint8_t> greys_;
};

bool is_on_its_side(int orientation) {
  return orientation >= ORIENTATION_LEFTTOP;
}

// With row 0 at the top, and column 0 on the left.
void put_upright(Array plane, int orientation, char* to) {
  if (is_on_its_side(orientation)) plane = reverse_axes(plane);
  const bool runs_left = orientation % 4 >= 2;
  const bool runs_up = (orientation - 1) % 4 >= 2;
  const int64_t height = plane.spec().shape[0];
  const int64_t width = plane.spec().shape[1];
  for (int64_t y = 0; y < height; ++y, to += width * element_bytes(plane.spec().dtype))
    gather(plane, (runs_up ? height - 1 - y : y) * width + (runs_left ? width - 1 : 0),
           runs_left ? -1 : 1, width, to);
}

std::string kind_of_page(const Tiff& tiff) {
  return fmt::format("{} with {} samples, depth {}, photometric {} and orientation {}",
                     tiff.page_spec().text(), tiff.samples(),
                     tiff.tag<uint32_t>(TIFFTAG_IMAGEDEPTH), tiff.photometric(),
                     tiff.orientation());
}

}  // namespace

ImageFile open_tiff(const Path& path, const ImageChoice& choice) {
  Tiff tiff(path);
  const std::vector<std::uint64_t> pages = tiff.pages();
  tiff.turn_to(pages[0]);
  const ArraySpec page = tiff.page_spec();
  const std::string kind = kind_of_page(tiff);
  const int64_t samples = tiff.samples();
  const int orientation = tiff.orientation();
  const char* description = tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION);
  TiffStack stack = described_stack(
      description == nullptr ? "" : description,
      {page.count(),
       samples,
       {tiff.tag<float>(TIFFTAG_XRESOLUTION), tiff.tag<float>(TIFFTAG_YRESOLUTION)}});
  const Shades shades(tiff, stack);

  int64_t depth = std::max(1U, tiff.tag<uint32_t>(TIFFTAG_IMAGEDEPTH));
  const auto file_bytes = static_cast<double>(std::filesystem::file_size(path));
  if (pages.size() == 1 && depth == 1 && tiff.tag<uint32_t>(TIFFTAG_TILEWIDTH) == 0 &&
      file_bytes >
          static_cast<double>(stack.planes()) * static_cast<double>(page.count()) * tiff.bits() / 8)
    depth = stack.planes();
  if (stack.axes.empty()) stack.axes = {{'Z', std::ssize(pages) * depth}};
  if (stack.planes() != std::ssize(pages) * depth) {
    throw InputError(fmt::format(
        "it describes {} images, and has {} pages; it is cut off, or is not one whole series",
        stack.planes(), pages.size()));
  }
  for (std::size_t number = 1; number < pages.size(); ++number) {
    tiff.turn_to(pages[number]);
    if (kind_of_page(tiff) != kind)
      throw InputError(
          fmt::format("page {} is {}, and page 1 is {}", number + 1, kind_of_page(tiff), kind));
  }
  const int64_t channel = chosen_channel(choice, stack.length('C') * samples);
  const int64_t frame = chosen_frame(choice, stack.length('T'));

  ArraySpec spec{shades.dtype(), {stack.length('Z'), page.shape[0], page.shape[1]}};
  if (is_on_its_side(orientation)) {
    std::swap(spec.shape[1], spec.shape[2]);
    std::swap(stack.spacing.edges[0], stack.spacing.edges[1]);
  }
  const auto read = [=] {
    Array values(spec);
    Tiff again(path);
    for (int64_t z = 0; z < spec.shape[0]; ++z) {
      const int64_t plane = stack.plane_at(z, channel / samples, frame);
      again.turn_to(pages[plane / depth]);
      if (kind_of_page(again) != kind) throw InputError("it changed while it was read");
      put_upright(
          Shades(again, stack).of(again.read_plane(path, plane % depth, channel % samples, depth)),
          orientation, values.data() + z * (spec.bytes() / spec.shape[0]));
    }
    return values;
  };
  return calibrated({spec, read, shades.has_colours, stack.spacing}, stack.slope, stack.offset);
}

}  // namespace reprise::harness
