#include "harness/workloads/heat/volume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/common/images.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using std::int64_t;
using std::uint8_t;

constexpr double composite_radius = 4;

heat::Box box_of(const std::vector<int>& sides) {
  heat::Box box{static_cast<int>(sides.size())};
  std::ranges::copy(sides, box.sides.begin());
  return box;
}

// Calls visit(position, value) for the values of a real array.
template <class Visit>
void for_each_value(const Array& values, const Visit& visit) {
  const auto typed = [&]<class T>(T) {
    for (int64_t i = 0; const T value : values.values<T>()) visit(i++, static_cast<double>(value));
  };
  const DType dtype = values.spec().dtype;
  if (dtype == DType::u8 || dtype == DType::u16 || dtype == DType::f32)
    return with_type<uint8_t, std::uint16_t, float>(dtype, typed);
  for (int64_t i = 0, count = values.spec().count(); i < count; ++i) visit(i, values.at(i).real());
}

double unit_ball(int dimensions) {
  return std::numbers::pi * (dimensions == 2 ? 1 : 4.0 / 3);
}

// A voxel is inside if its centre is. The ball wraps round the box.
void add_ball(const heat::Box& box, const std::array<double, 3>& centre, double radius,
              uint8_t* phases) {
  std::array<std::vector<std::pair<int64_t, double>>, 3> offsets_and_squares;
  for (int axis = 0; axis < 3; ++axis) {
    const int side = box.sides[axis];
    for (auto at = std::lround(centre[axis] - radius - 1);
         static_cast<double>(at) <= centre[axis] + radius; ++at) {
      offsets_and_squares[axis].emplace_back(
          (at % side + side) % side * box.stride(axis),
          std::pow(static_cast<double>(at) + 0.5 - centre[axis], 2));
    }
    if (axis == box.dimensions) offsets_and_squares[axis] = {{0, 0}};
  }
  for (const auto& [z, z2] : offsets_and_squares[2]) {
    for (const auto& [y, y2] : offsets_and_squares[1]) {
      for (const auto& [x, x2] : offsets_and_squares[0]) {
        if (x2 + y2 + z2 < radius * radius) phases[x + y + z] = 1;
      }
    }
  }
}

}  // namespace

Shape shape_of(int dimensions, const std::array<int, 3>& sides) {
  return {sides.rend() - dimensions, sides.rend()};
}

Volume::Volume(Parameters& parameters, const std::vector<Phase>& phases, std::uint64_t seed)
    : phases_(phases), fraction_(parameters.real("fraction")), seed_(seed) {
  parameters.require_exclusive("volume", {"sample", "fraction"});
  if (parameters.has("volume")) {
    open(parameters);
    return;
  }
  for (const char* name : {"threshold", "dtype"}) {
    if (parameters.has(name)) throw InputError(fmt::format("{} needs a volume", name));
  }
  refuse_image_parameters(parameters, "a volume");
  if (!parameters.has("dims")) parameters.resolve("dims", "32,32,32");
  box_ = box_of(parse_sides(parameters.text("dims"), max_pixels));
  name_ = parameters.text("sample");
  if (const std::size_t needed = name_ == "uniform" ? 1 : 2; phases.size() != needed) {
    throw InputError(fmt::format("sample={} needs the conductivity of {} phases, not {}", name_,
                                 needed, phases.size()));
  }
}

void Volume::open(Parameters& parameters) {
  name_ = parameters.text("volume");
  const auto typed = [&] {
    if (!parameters.has("dims"))
      throw InputError("its extension is not that of a scan or a picture; if it is raw, set dims");
    const std::vector<int> sides = parse_sides(parameters.text("dims"), max_pixels);
    return ArraySpec{parameters.has("dtype") ? dtype_named(parameters.text("dtype")) : DType::u8,
                     {sides.rbegin(), sides.rend()}};
  };
  file_ = open_chosen_image(parameters, "volume", typed);
  const ArraySpec& spec = file_->spec;
  box_ = box_of({spec.shape.rbegin(), spec.shape.rend()});
  const std::string sides = fmt::to_string(fmt::join(spec.shape.rbegin(), spec.shape.rend(), ","));
  if (parameters.has("dims") &&
      box_of(parse_sides(parameters.text("dims"), max_pixels)).sides != box_.sides)
    throw InputError(
        fmt::format("'{}' has the dims {}, not {}", name_, sides, parameters.text("dims")));
  parameters.resolve("dims", sides);
  if (const std::optional<double> metres =
          voxel_metres(*file_, box_.dimensions, parameters, "volume");
      metres && !parameters.has("voxel"))
    parameters.resolve("voxel", *metres);

  if (!parameters.has("threshold") && file_->has_colours) {
    throw InputError(fmt::format(
        "'{}' has colours, which are read as brightness; set threshold, or save the labels in grey",
        name_));
  }
  if (!parameters.has("threshold")) return;
  thresholds_ = parse_reals("threshold", parameters.text("threshold"), -INFINITY, INFINITY);
  if (std::ranges::adjacent_find(thresholds_, std::greater_equal()) != thresholds_.end())
    throw InputError("the values of threshold must rise");
  if (thresholds_.size() + 1 != phases_.size()) {
    throw InputError(fmt::format("threshold makes {} phases, and conductivity is given for {}",
                                 thresholds_.size() + 1, phases_.size()));
  }
}

Array Volume::phases() const {
  if (!file_) return sample();
  return thresholds_.empty() ? by_label(file_->read()) : by_threshold(file_->read());
}

Array Volume::by_threshold(const Array& values) const {
  Array result({DType::u8, values.spec().shape});
  const std::span<uint8_t> phases = result.values<uint8_t>();
  double least = INFINITY;
  double most = -INFINITY;
  for_each_value(values, [&](int64_t i, double value) {
    phases[i] =
        static_cast<uint8_t>(std::ranges::upper_bound(thresholds_, value) - thresholds_.begin());
    least = std::min(least, value);
    most = std::max(most, value);
  });
  if (least >= thresholds_.back() || most < thresholds_.front()) {
    throw InputError(fmt::format("the threshold divides nothing: '{}' has values from {} to {}",
                                 name_, least, most));
  }
  return result;
}

// Values that all index the list are taken so. Otherwise they take its entries in rising order.
Array Volume::by_label(const Array& values) const {
  std::set<double> present;
  double last = NAN;
  for_each_value(values, [&](int64_t /*position*/, double value) {
    if (value != last && present.size() <= heat::max_labels) present.insert(last = value);
  });
  std::vector<double> labels(phases_.size());
  std::iota(labels.begin(), labels.end(), 0);
  if (phases_[0].label) {
    std::ranges::transform(phases_, labels.begin(),
                           [](const Phase& phase) { return *phase.label; });
  } else if (present.size() == labels.size()) {
    labels.assign(present.begin(), present.end());
  }
  if (!std::ranges::includes(labels, present)) {
    constexpr std::size_t listed = 12;
    const std::string found = present.size() <= listed
                                  ? fmt::format("the values {}", fmt::join(present, ", "))
                                  : fmt::format("over {} values", listed);
    throw InputError(
        fmt::format("'{}' has {}, and conductivity is given for {}. For grey values, set threshold",
                    name_, found, fmt::join(labels, ", ")));
  }
  Array result({DType::u8, values.spec().shape});
  const std::span<uint8_t> phases = result.values<uint8_t>();
  for_each_value(values, [&](int64_t i, double value) {
    phases[i] = static_cast<uint8_t>(std::ranges::lower_bound(labels, value) - labels.begin());
  });
  return result;
}

Array Volume::sample() const {
  Array result({DType::u8, shape_of(box_.dimensions, box_.sides)});
  const std::span<uint8_t> phases = result.values<uint8_t>();
  std::ranges::fill(phases, 0);
  const auto [width, height, depth] = box_.sides;
  const double balls = static_cast<double>(box_.voxels()) / unit_ball(box_.dimensions);
  if (name_ == "sphere") {
    add_ball(box_, {width / 2.0, height / 2.0, depth / 2.0},
             std::pow(fraction_ * balls, 1.0 / box_.dimensions), phases.data());
  } else if (name_ == "composite") {
    const SplitMix stream(~seed_);
    const double count =
        -std::log1p(-fraction_) * balls / std::pow(composite_radius, box_.dimensions);
    for (int64_t i = 0; i < std::llround(count); ++i) {
      std::array<double, 3> centre{};
      for (int axis = 0; axis < 3; ++axis)
        centre[axis] = double{stream.uniform(3 * i + axis)} * box_.sides[axis];
      add_ball(box_, centre, composite_radius, phases.data());
    }
  } else if (name_ == "laminate") {
    for (int64_t i = 0; i < box_.voxels(); ++i)
      phases[i] = static_cast<double>(i % width) + 0.5 > (1 - fraction_) * width ? 1 : 0;
  } else if (name_ == "checkerboard") {
    for (int64_t i = 0; i < box_.voxels(); ++i)
      phases[i] = (i % width * 2 / width + i / width % height * 2 / height +
                   i / width / height * 2 / depth) %
                              2 ==
                          0
                      ? 0
                      : 1;
  }
  return result;
}

}  // namespace reprise::harness::heat_adapter
