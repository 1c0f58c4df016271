#include "harness/images/image_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "harness/arrays/array_file.hpp"
#include "harness/images/formats.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

template <class Action>
auto naming(const Path& path, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (std::string(error.what()).find("'" + path.string() + "'") != std::string::npos) throw;
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), error.what()));
  }
}

ImageFile open_by_extension(const Path& path, const std::function<ArraySpec()>& raw) {
  if (open_input(path).peek() == EOF) throw InputError("the file is empty");
  const std::string extension = boost::to_lower_copy(path.extension().string());
  if (extension == ".tif" || extension == ".tiff") return open_tiff(path);
  if (extension == ".mhd" || extension == ".mha") return open_meta_image(path);
  if (extension == ".png") return open_png(path);
  if (extension == ".pgm" || extension == ".pbm" || extension == ".pnm") return open_netpbm(path);
  if (extension == ".npy") {
    const ArrayFile file(path);
    constexpr std::int64_t least_picture_side = 17;
    if (const Shape& shape = file.spec().shape;
        shape.size() == 3 && (shape[2] == 3 || shape[2] == 4) &&
        std::min(shape[0], shape[1]) >= least_picture_side) {
      throw InputError(fmt::format(
          "{} looks like a colour picture; save it in grey, or put a volume's thin axis first",
          file.spec().text()));
    }
    return {file.spec(), [file] { return file.read(); }};
  }
  if (raw) return open_raw(path, raw(), 0, std::endian::little);
  throw InputError("it is not named .tif, .npy, .mhd, .mha, .png, .pgm or .pbm");
}

ArraySpec as_image(ArraySpec spec) {
  Shape& shape = spec.shape;
  if (shape.size() == 3 && shape[0] == 1) shape.erase(shape.begin());
  if (shape.size() != 2 && shape.size() != 3)
    throw InputError(fmt::format("it holds {}, and two or three axes are needed", spec.text()));
  if (is_complex(spec.dtype)) throw InputError("it holds complex numbers");
  if (spec.count() == 0) throw InputError("it has no pixels");
  if (static_cast<double>(spec.count()) > max_pixels || std::ranges::max(shape) > 1 << 24)
    throw InputError(fmt::format("{} is over 2^35 pixels, or 2^24 along a side", spec.text()));
  return spec;
}

}  // namespace

ImageFile open_raw(const Path& path, const ArraySpec& spec, std::int64_t offset,
                   std::endian order) {
  const std::int64_t present = open_input(path).seekg(0, std::ios::end).tellg() - offset;
  if (present != spec.bytes()) {
    throw InputError(fmt::format("{} needs {} bytes, and '{}' has {}", spec.text(), spec.bytes(),
                                 path.string(), present));
  }
  return {spec, [=] {
            Array values(spec);
            if (!open_input(path).seekg(offset).read(values.data(), spec.bytes()))
              throw InputError("it is cut off");
            if (order != std::endian::native) swap_bytes(values);
            return values;
          }};
}

ImageFile open_image(const Path& path, const std::function<ArraySpec()>& raw) {
  return naming(path, [&] {
    const ImageFile file = open_by_extension(path, raw);
    const ArraySpec spec = as_image(file.spec);
    const auto read = [file, spec] {
      Array values = file.read().reshaped(spec.shape);
      if (const auto position = values.first_non_finite())
        throw InputError(fmt::format("pixel {} is not finite", spec.index_text(*position)));
      return values;
    };
    return ImageFile{spec, [path, read] { return naming(path, read); }, file.has_colours};
  });
}

}  // namespace reprise::harness
