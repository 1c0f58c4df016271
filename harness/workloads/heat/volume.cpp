// The voxels, and which phase each is: from a scan, or a built-in sample.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>

#include "formats/images/segmentation.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {
namespace {

heat::Box box_of(const std::vector<int>& sides) {
  heat::Box box{static_cast<int>(sides.size())};
  std::ranges::copy(sides, box.sides.begin());
  return box;
}

// Values that all index the list are taken so. Otherwise they take its entries in rising order.
Array by_label(const Array& values, const std::vector<heat::Phase>& known,
               const std::string& name) {
  const std::set<double> present = distinct_values(values, heat::max_labels);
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
  return indices_in(labels, values);
}

}  // namespace

// The box is left periodic.
void BodySetup::open_volume() {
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

void BodySetup::read_voxel() {
  constexpr double shortest = 1e-12;
  constexpr double longest = 1e6;
  const int dimensions = body.box.dimensions;
  std::vector<double> edges;
  if (has(voxel)) edges = parse_reals("voxel", voxel, shortest, longest);
  if (scan_ && edges.empty() && method == "solver") {
    edges = image.uneven_spacing(*scan_, dimensions);
    if (std::ranges::count(edges, 0) > 0) edges.clear();
    for (double& edge : edges)
      edge = scan_->spacing.unit ? scan_->spacing.unit->in(PhysicalUnit(), edge) : edge;
  }
  if (scan_ && edges.size() < 2) {
    const std::optional<double> stated = image.voxel_metres(*scan_, dimensions, volume);
    if (stated && edges.empty()) edges = {*stated};
  }
  if (edges.empty()) return;
  // A stack of one slice is 2D.
  if (std::ssize(edges) == 3) edges.resize(dimensions);
  if (edges.size() != 1 && std::ssize(edges) != dimensions) {
    throw InputError(fmt::format("voxel needs one edge, or one for each of the {} axes, not {}",
                                 dimensions, edges.size()));
  }
  body.voxel = edges[0];
  for (std::size_t axis = 0; axis < edges.size(); ++axis)
    body.stretch[axis] = edges[axis] / edges[0];
  resolve(voxel, fmt::format("{:.12g}", fmt::join(edges, ",")));
  // A report has a cube's edge as a number.
  if (edges.size() == 1) by_name().resolve(key_of(voxel), edges[0]);
}

Array BodySetup::make_phases() const {
  if (!thresholds_.empty()) return by_threshold(scan_->read(), thresholds_, volume);
  if (scan_) return by_label(scan_->read(), body.phases, volume);
  const heat::Box& box = body.box;
  Array made({DType::u8, shape_of(box.dimensions, box.sides)});
  heat::fill_sample(made.values<std::uint8_t>(), box, sample, fraction, request().seed);
  return made;
}

}  // namespace reprise::harness::heat_adapter
