// Which phase each voxel is: from a scan, or a built-in sample.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>

#include "harness/core/workload/lists.hpp"
#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using std::int64_t;
using std::uint8_t;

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

Array by_threshold(const Array& values, const std::vector<double>& thresholds,
                   const std::string& name) {
  Array result({DType::u8, values.spec().shape});
  const std::span<uint8_t> indices = result.values<uint8_t>();
  double least = INFINITY;
  double most = -INFINITY;
  for_each_value(values, [&](int64_t i, double value) {
    indices[i] =
        static_cast<uint8_t>(std::ranges::upper_bound(thresholds, value) - thresholds.begin());
    least = std::min(least, value);
    most = std::max(most, value);
  });
  if (least >= thresholds.back() || most < thresholds.front()) {
    throw InputError(fmt::format("the threshold divides nothing: '{}' has values from {} to {}",
                                 name, least, most));
  }
  return result;
}

// Values that all index the list are taken so. Otherwise they take its entries in rising order.
Array by_label(const Array& values, const std::vector<heat::Phase>& known,
               const std::string& name) {
  std::set<double> present;
  double last = NAN;
  for_each_value(values, [&](int64_t /*position*/, double value) {
    if (value != last && present.size() <= heat::max_labels) present.insert(last = value);
  });
  std::vector<double> labels(known.size());
  std::iota(labels.begin(), labels.end(), 0);
  if (known[0].label) {
    std::ranges::transform(known, labels.begin(),
                           [](const heat::Phase& phase) { return *phase.label; });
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
                    name, found, fmt::join(labels, ", ")));
  }
  Array result({DType::u8, values.spec().shape});
  const std::span<uint8_t> indices = result.values<uint8_t>();
  for_each_value(values, [&](int64_t i, double value) {
    indices[i] = static_cast<uint8_t>(std::ranges::lower_bound(labels, value) - labels.begin());
  });
  return result;
}

}  // namespace

// The box is left periodic.
void Setup::open_volume(heat::Body& body) {
  require_exclusive(volume, sample, fraction);
  const std::size_t listed = body.phases.size();
  if (!has(volume)) {
    refuse_unless("a volume", threshold, dtype);
    image.refuse("a volume");
    fall_back(dims, "32,32,32");
    body.box = box_of(parse_sides(dims, max_pixels));
    if (const std::size_t needed = sample == uniform ? 1 : 2; listed != needed) {
      throw InputError(fmt::format("sample={} needs the conductivity of {} phases, not {}",
                                   by_name().text(key_of(sample)), needed, listed));
    }
    return;
  }

  scan_ = image.open(volume, [&] {
    if (!has(dims))
      throw InputError("its extension is not that of a scan or a picture; if it is raw, set dims");
    const std::vector<int> sides = parse_sides(dims, max_pixels);
    return ArraySpec{has(dtype) ? dtype_named(dtype) : DType::u8, {sides.rbegin(), sides.rend()}};
  });
  const Shape& shape = scan_->spec.shape;
  body.box = box_of({shape.rbegin(), shape.rend()});
  const std::string sides = fmt::to_string(fmt::join(shape.rbegin(), shape.rend(), ","));
  if (has(dims) && box_of(parse_sides(dims, max_pixels)).sides != body.box.sides)
    throw InputError(fmt::format("'{}' has the dims {}, not {}", volume, sides, dims));
  resolve(dims, sides);
  fall_back(voxel, image.voxel_metres(*scan_, body.box.dimensions, volume));

  if (!has(threshold) && scan_->has_colours) {
    throw InputError(fmt::format(
        "'{}' has colours, which are read as brightness; set threshold, or save the labels in grey",
        volume));
  }
  if (!has(threshold)) return;
  thresholds_ = parse_reals("threshold", threshold, -INFINITY, INFINITY);
  if (std::ranges::adjacent_find(thresholds_, std::greater_equal()) != thresholds_.end())
    throw InputError("the values of threshold must rise");
  if (thresholds_.size() + 1 != listed) {
    throw InputError(fmt::format("threshold makes {} phases, and conductivity is given for {}",
                                 thresholds_.size() + 1, listed));
  }
}

Array Setup::make_phases() const {
  if (!thresholds_.empty()) return by_threshold(scan_->read(), thresholds_, volume);
  if (scan_) return by_label(scan_->read(), experiment.body.phases, volume);
  const heat::Box& box = experiment.box();
  Array made({DType::u8, shape_of(box.dimensions, box.sides)});
  heat::fill_sample(made.values<uint8_t>(), box, sample, fraction, experiment.seed);
  return made;
}

}  // namespace reprise::harness::heat_adapter
