#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/containers.hpp"
#include "formats/images/formats.hpp"
#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;

const Variable* find(const Variables& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Variable::name);
  return found == all.end() || !found->unreadable.empty() || found->spec.count() == 0 ||
                 found->spec.count() > 1 << 24
             ? nullptr
             : &*found;
}

std::string text_of(const Variable* variable) {
  return variable != nullptr && variable->is_text
             ? std::string(trimmed(read_whole(*variable).bytes()))
             : "";
}

// Fiji and ilastik give element_size_um, with z first. NetCDF has a variable of places for each
// axis.
Spacing spacing_of(const Variable& image, const Variables& all) {
  Spacing spacing;
  const std::string group = Path(image.name).parent_path();
  for (const std::string key : {"spacing", "voxel_size", "element_size_um"}) {
    for (const std::string& owner :
         {std::string(), std::string("@"), group + "@", image.name + "@"}) {
      const Variable* found = find(all, owner + key);
      if (found == nullptr || found->is_text || found->spec.count() > 3) continue;
      const Array edges = read_whole(*found);
      for (int64_t axis = 0; axis < edges.spec().count(); ++axis)
        spacing.edges[axis] = edges.at(edges.spec().count() - 1 - axis).real();
      spacing.unit = unit_named(PhysicalQuantity::length, key.ends_with("_um") ? "um" : "");
    }
  }
  for (std::size_t axis = 0; axis < std::min<std::size_t>(3, image.axis_names.size()); ++axis) {
    const std::string name =
        Path(group) / image.axis_names.rbegin()[static_cast<std::ptrdiff_t>(axis)];
    const Variable* found = find(all, name);
    if (found == nullptr || found->is_text || found->spec.count() < 2) continue;
    const Array places = read_whole(*found);
    const auto unit = unit_named(PhysicalQuantity::length, text_of(find(all, name + "@units")));
    spacing.edges[axis] =
        unit.value_or(PhysicalUnit()).in({}, std::abs(places.at(1).real() - places.at(0).real()));
    if (unit) spacing.unit = PhysicalUnit();
  }
  return spacing;
}

void require_z_y_x(const Variable& image, const Variables& all) {
  std::vector<std::string> names = image.axis_names;
  const std::string labels = text_of(find(all, image.name + "@DIMENSION_LABELS"));
  for (const std::string_view label : words_of(labels, "\n")) names.emplace_back(label);
  std::string letters;
  for (std::size_t axis = 0; axis < std::min(names.size(), image.spec.shape.size()); ++axis) {
    const std::string name = boost::to_lower_copy(names[axis]);
    if (image.spec.shape[axis] == 1) continue;
    if (std::ranges::count(words_of("t time frame c channel"), name) > 0)
      throw InputError(fmt::format("its axis {} is no slice; save one volume", name));
    if (name == "x" || name == "y" || name == "z") letters += name;
  }
  if (!std::ranges::is_sorted(letters, std::greater()))
    throw InputError(
        fmt::format("its axes are ({}); save them as (z, y, x)", fmt::join(letters, ", ")));
}

Array read_without_gaps(const Variable& image) {
  Array values = read_whole(image);
  for (int64_t i = 0; !image.fills.empty() && i < values.spec().count(); ++i) {
    if (std::ranges::count(image.fills, values.at(i).real()) > 0)
      throw InputError(fmt::format("pixel {} is marked as missing", values.spec().index_text(i)));
  }
  return values;
}

}  // namespace

ImageFile open_array_image(const Path& path, FileFormat format, const ImageChoice& choice) {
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
  require_z_y_x(image, all);
  const ArraySpec& spec = image.spec;
  constexpr int64_t least_picture_side = 17;
  Shape shape = spec.shape;
  std::erase(shape, 1);
  if (shape.size() == 3 && (shape[2] == 3 || shape[2] == 4) &&
      std::min(shape[0], shape[1]) >= least_picture_side) {
    throw InputError(fmt::format(
        "{} looks like a colour picture; save it in grey, or put a volume's thin axis first",
        spec.text()));
  }
  return {spec, [image] { return read_without_gaps(image); }, false, spacing_of(image, all)};
}

}  // namespace reprise::harness
