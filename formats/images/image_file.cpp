#include "formats/images/image_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "formats/containers.hpp"
#include "formats/images/formats.hpp"
#include "formats/naming.hpp"
#include "formats/text.hpp"
#include "harness/arrays/array_file.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;

std::string how_to_choose(const ImageChoice& choice, const std::string& how) {
  return choice.can_choose ? "set " + how : "save one in a file of its own";
}

int64_t chosen(const ImageChoice& choice, const char* axis, std::optional<int64_t> index,
               int64_t count) {
  if (index ? *index < count : count == 1) return index.value_or(0);
  throw InputError(
      fmt::format("it has {} {}{}; {}", count, axis, count == 1 ? "" : "s",
                  how_to_choose(choice, fmt::format("{} to one from 0 to {}", axis, count - 1))));
}

// Fiji and ilastik give the spacing as element_size_um, with z first.
Spacing spacing_of(const Variable& image, const Variables& all) {
  Spacing spacing;
  for (const std::string key : {"spacing", "voxel_size", "element_size_um"}) {
    for (const Variable& found : all) {
      if (found.name != image.name + "@" + key && found.name != "@" + key && found.name != key)
        continue;
      if (found.is_text || !found.unreadable.empty() || found.spec.count() == 0 ||
          found.spec.count() > 3)
        continue;
      const Array edges = read_whole(found);
      for (int64_t axis = 0; axis < edges.spec().count(); ++axis)
        spacing.edges[axis] = edges.at(edges.spec().count() - 1 - axis).real();
      spacing.unit = unit_named(Quantity::length, key.ends_with("_um") ? "um" : "");
    }
  }
  return spacing;
}

ImageFile open_variable(const Path& path, FileFormat format, const ImageChoice& choice) {
  const Variables all = open_variables(path, format);
  Variables images;
  std::ranges::copy_if(all, std::back_inserter(images), [&](const Variable& each) {
    return !each.is_attribute() && !each.is_text &&
           (each.spec.shape.size() > 1 || format == FileFormat::npy);
  });
  if (images.empty()) throw InputError("it holds no array of two or three axes");
  if (images.size() > 1 && choice.variable.empty()) {
    throw InputError(printable(fmt::format("it holds {:.200}; {}",
                                           fmt::to_string(fmt::join(names_of(images), ", ")),
                                           how_to_choose(choice, "variable to one of them"))));
  }
  const Variable image =
      images[choice.variable.empty()
                 ? 0
                 : index_of_name("variable", trimmed(choice.variable, "/"), names_of(images))];
  if (!image.unreadable.empty()) throw InputError(image.unreadable);
  ArraySpec spec = image.spec;
  for (size_t axis = spec.shape.size(); axis-- > 0 && spec.shape.size() > 3;)
    if (spec.shape[axis] == 1)
      spec.shape.erase(spec.shape.begin() + static_cast<std::ptrdiff_t>(axis));
  constexpr int64_t least_picture_side = 17;
  if (const Shape& shape = spec.shape; shape.size() == 3 && (shape[2] == 3 || shape[2] == 4) &&
                                       std::min(shape[0], shape[1]) >= least_picture_side) {
    throw InputError(fmt::format(
        "{} looks like a colour picture; save it in grey, or put a volume's thin axis first",
        spec.text()));
  }
  return {spec, [image] { return read_whole(image); }, false, spacing_of(image, all)};
}

std::string extension_in(const Path& path) {
  return boost::to_lower_copy(path.extension().string());
}

// A slice's number is the last in its name. All must have the same name but for that, and no gaps.
std::vector<Path> slices_in(const Path& folder) {
  const Cells extensions = words_of(".tif .tiff .png .pgm .pbm .pnm .npy");
  std::multimap<int64_t, Path> slices;
  std::map<std::string, std::string> patterns;
  std::error_code unreadable;
  for (const Path& file : std::filesystem::directory_iterator(folder, unreadable)) {
    std::string stem = file.stem();
    if (stem.starts_with('.') || std::ranges::count(extensions, extension_in(file)) == 0) continue;
    const size_t end = stem.find_last_of("0123456789") + 1;
    if (end == 0) continue;  // A preview, say.
    const size_t start =
        std::max(stem.find_last_not_of("0123456789", end - 1) + 1, end - std::min<size_t>(end, 15));
    slices.emplace(std::stoll(stem.substr(start, end - start)), file);
    patterns.emplace(stem.replace(start, end - start, "#") + extension_in(file), file.filename());
  }
  if (slices.empty())
    throw InputError(fmt::format("it is a directory without numbered slices in {}",
                                 fmt::join(extensions, ", ")));
  if (patterns.size() > 1) {
    throw InputError(fmt::format("{} and {} are slices of two series; give each a folder",
                                 patterns.begin()->second, patterns.rbegin()->second));
  }
  std::vector<Path> files;
  for (const auto& [number, file] : slices) {
    if (const int64_t next = slices.begin()->first + std::ssize(files); number != next)
      throw InputError(fmt::format("slice {} is {}", std::min(number, next),
                                   number < next ? "there twice" : "missing"));
    files.push_back(file);
  }
  return files;
}

ImageFile open_slices(const Path& folder, const ImageChoice& choice) {
  std::vector<ImageFile> slices;
  for (const Path& file : slices_in(folder)) {
    const ArraySpec& spec = slices.emplace_back(open_image(file, choice)).spec;
    if (spec.shape.size() == 2 && spec == slices[0].spec) continue;
    throw InputError(fmt::format("{} is {}, and each slice must be flat and like the first, {}",
                                 file.filename().string(), spec.text(), slices[0].spec.text()));
  }
  ArraySpec spec = slices[0].spec;
  spec.shape.insert(spec.shape.begin(), std::ssize(slices));
  const auto read = [=] {
    Array values(spec);
    for (char* next = values.data(); const ImageFile& slice : slices)
      next = std::ranges::copy(slice.read().bytes(), next).out;
    return values;
  };
  return {spec, read, std::ranges::any_of(slices, &ImageFile::has_colours), slices[0].spacing};
}

ImageFile open_by_extension(const Path& path, const ImageChoice& choice) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent))
    return open_slices(path, choice);
  if (open_input(path).peek() == EOF) throw InputError("the file is empty");
  const std::string extension = extension_in(path);
  const FileFormat format = format_named(path).value_or(FileFormat::raw);
  const bool has_arrays = format != FileFormat::raw && format != FileFormat::text;
  if (!choice.variable.empty() && (!has_arrays || format == FileFormat::npy))
    throw InputError("variable needs an HDF5, NetCDF or .npz file");
  if (extension == ".tif" || extension == ".tiff") return open_tiff(path, choice);
  chosen_frame(choice, 1);
  if (extension == ".mhd" || extension == ".mha") return open_meta_image(path, choice);
  chosen_channel(choice, 1);
  if (extension == ".png") return open_png(path);
  if (extension == ".pgm" || extension == ".pbm" || extension == ".pnm") return open_netpbm(path);
  if (has_arrays) return open_variable(path, format, choice);
  if (choice.raw) return open_raw(path, choice.raw(), 0, std::endian::little);
  throw InputError("it is not named .tif, .npy, .npz, .h5, .nc, .mhd, .mha, .png, .pgm or .pbm");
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

int64_t chosen_channel(const ImageChoice& choice, int64_t count) {
  return chosen(choice, "channel", choice.channel, count);
}

int64_t chosen_frame(const ImageChoice& choice, int64_t count) {
  return chosen(choice, "frame", choice.frame, count);
}

void gather(const Array& from, int64_t first, int64_t stride, int64_t count, char* to) {
  const int64_t bytes = element_bytes(from.spec().dtype);
  const int64_t run = stride == 1 ? count : 1;
  for (int64_t i = 0; i < count; i += run)
    std::memcpy(to + i * bytes, from.data() + (first + i * stride) * bytes, run * bytes);
}

ImageFile open_image(const Path& path, const ImageChoice& choice) {
  return naming("read", path, [&] {
    ImageFile file = open_by_extension(path, choice);
    file.spec = as_image(file.spec);
    const auto read = [read_stored = file.read, spec = file.spec] {
      Array values = read_stored().reshaped(spec.shape);
      if (const auto position = values.first_non_finite())
        throw InputError(fmt::format("pixel {} is not finite", spec.index_text(*position)));
      return values;
    };
    file.read = [path, read] { return naming("read", path, read); };
    return file;
  });
}

}  // namespace reprise::harness
