#include "formats/images/tiff_stack.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;
using std::string_view;

// Each stretch of `text` that follows `start`, up to one of `ends`.
Cells all_after(string_view text, const std::string& start, string_view ends) {
  Cells found;
  for (std::size_t at = 0; (at = text.find(start, at)) != string_view::npos;
       at += found.back().size()) {
    at += start.size();
    found.push_back(text.substr(at, text.find_first_of(ends, at) - at));
  }
  return found;
}

string_view after(string_view text, const std::string& start, string_view ends) {
  const Cells found = all_after(text, start, ends);
  return found.empty() ? "" : trimmed(found[0], " \r\"'[");
}

int64_t count_in(string_view text, int64_t unset = 1) {
  const double count = text.empty() ? static_cast<double>(unset) : number_in(text).value_or(-1);
  if (count >= std::min<double>(static_cast<double>(unset), 1) && count <= 1e9)
    return std::llround(count);
  throw InputError(fmt::format("its description has '{}' for a count",
                               printable(std::string(text.substr(0, 20)))));
}

std::optional<PhysicalUnit> length_unit(string_view name) {
  std::string unit(name);
  for (const char* micro : {"\\u00B5", "&#181;", "&#xB5;"}) boost::ireplace_all(unit, micro, "u");
  return unit_named(PhysicalQuantity::length, unit);
}

// ImageJ leaves out a spacing of 1. But inches with none are only the dots per inch of a picture.
void read_imagej(string_view text, TiffStack& stack) {
  const auto value = [&](const std::string& key) { return after(text, "\n" + key + "=", "\n"); };
  stack.axes = {{'C', count_in(value("channels"))},
                {'Z', count_in(value("slices"))},
                {'T', count_in(value("frames"))}};
  const int64_t images = count_in(value("images"), stack.planes());
  if (stack.planes() == 1) stack.axes = {{'Z', images}};
  if (value("images").empty() && images == 1) stack.axes.clear();
  stack.is_imagej = true;
  if (!value("cf").empty() && value("cf") != "0")
    throw InputError("its values have a calibration that is no straight line; save them as 32-bit");
  stack.offset = number_in(value("c0")).value_or(0);
  stack.slope = number_in(value("c1")).value_or(1);
  const string_view unit = value("unit");
  if (value("spacing").empty() && (unit.empty() || unit == "inch" || unit.starts_with("pixel")))
    return;
  Spacing& spacing = stack.spacing;
  spacing.unit = length_unit(unit);
  spacing.edges[2] = std::abs(number_in(value("spacing")).value_or(stack.length('Z') > 1 ? 1 : 0));
  for (const auto& [axis, key] : {std::pair{1, "yunit"}, {2, "zunit"}}) {
    if (const std::optional<PhysicalUnit> own = length_unit(value(key)); own && spacing.unit)
      spacing.edges[axis] = own->in(*spacing.unit, spacing.edges[axis]);
  }
}

void read_ome(string_view text, int64_t samples, TiffStack& stack) {
  const auto attribute = [](string_view tag, const std::string& key) {
    for (const char* quote : {"\"", "'"}) {
      for (const string_view value : all_after(tag, key + "=" + quote, quote)) {
        const std::size_t start = value.data() - tag.data() - key.size() - 2;
        if (start == 0 || is_space(tag[start - 1])) return value;
      }
    }
    return string_view();
  };
  const Cells images = all_after(text, "Pixels ", ">");
  if (images.size() > 1)
    throw InputError(fmt::format("it holds {} OME images; save one", images.size()));
  const string_view order = images.empty() ? "" : attribute(images[0], "DimensionOrder");
  if (!std::ranges::is_permutation(order, string_view("XYZCT")) || !order.starts_with("XY"))
    throw InputError("its OME description does not give the order of its pages");
  for (const char axis : order.substr(2)) {
    const int64_t size = count_in(attribute(images[0], fmt::format("Size{}", axis)));
    stack.axes.emplace_back(axis, std::max<int64_t>(1, size / (axis == 'C' ? samples : 1)));
  }
  stack.planes();
  for (const string_view tag : all_after(text, "TiffData ", ">")) {
    const auto index = [&](const char* key) { return count_in(attribute(tag, key), 0); };
    const auto first = [&](char axis, const char* key) {
      return std::min(index(key), stack.length(axis) - 1);
    };
    if (stack.plane_at(first('Z', "FirstZ"), first('C', "FirstC"), first('T', "FirstT")) !=
        index("IFD"))
      throw InputError("its OME planes are in several files, or out of order; save them in one");
  }
  const PhysicalUnit micrometre{1e-6L};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    const std::optional<double> edge = number_in(attribute(images[0], key));
    const string_view name = attribute(images[0], key + "Unit");
    const std::optional<PhysicalUnit> unit = name.empty() ? micrometre : length_unit(name);
    if (edge) stack.spacing.edges[axis] = unit ? unit->in(micrometre, *edge) : *edge;
    if (edge && unit) stack.spacing.unit = micrometre;
  }
}

// tifffile gives an array's shape, and perhaps a letter for each axis. The last axes fill a plane.
void read_shaped(string_view text, const TiffPlane& plane, TiffStack& stack) {
  stack.is_from_array = true;
  const Cells shape = words_of(after(text, "\"shape\":", "]"), " ,");
  const string_view letters = after(text, "\"axes\":", ",}");
  if (letters.find('X') != string_view::npos && !trimmed(letters, "SC").ends_with("YX"))
    throw InputError(
        fmt::format("its axes are {:.10}; save them as ZYX", printable(std::string(letters))));
  stack.spacing.edges[2] = number_in(after(text, "\"spacing\":", ",}")).value_or(0);
  double in_plane = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const int64_t length = count_in(shape[axis]);
    const char letter = letters.size() == shape.size() ? letters[axis] : 'Z';
    if (in_plane < static_cast<double>(plane.pixels) * static_cast<double>(plane.samples)) {
      in_plane *= static_cast<double>(length);
    } else if (length > 1) {
      const char kind = letter == 'T' ? 'T' : letter == 'C' || letter == 'S' ? 'C' : 'Z';
      if (stack.length(kind) > 1)
        throw InputError(
            "it has over three axes, and does not say which are channels or frames; save one "
            "volume");
      stack.axes.emplace_back(kind, length);
    }
  }
}

}  // namespace

int64_t TiffStack::planes() const {
  return ArraySpec{DType::u8, {length('Z'), length('C'), length('T')}}.count();
}

int64_t TiffStack::length(char axis) const {
  const auto found = std::ranges::find(axes, axis, &std::pair<char, int64_t>::first);
  return found == axes.end() ? 1 : found->second;
}

int64_t TiffStack::plane_at(int64_t z, int64_t channel, int64_t frame) const {
  int64_t plane = 0;
  for (int64_t stride = 1; const auto& [axis, size] : axes) {
    plane += stride * (axis == 'Z' ? z : axis == 'C' ? channel : frame);
    stride *= size;
  }
  return plane;
}

TiffStack described_stack(const std::string& description, const TiffPlane& plane) {
  TiffStack stack;
  if (description.find("<OME") != std::string::npos ||
      description.find(":OME ") != std::string::npos) {
    read_ome(description, plane.samples, stack);
    return stack;
  }
  for (const int axis : {0, 1})
    stack.spacing.edges[axis] = plane.resolution[axis] > 0 ? 1 / plane.resolution[axis] : 0;
  if (description.starts_with("ImageJ")) read_imagej(description, stack);
  if (description.starts_with('{') && description.find("\"shape\":") != std::string::npos)
    read_shaped(description, plane, stack);
  return stack;
}

}  // namespace reprise::harness
