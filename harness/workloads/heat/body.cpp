// A body's materials, faces and first temperatures.
#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/thermal_table.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using heat::Face;

constexpr double largest_value = 1e12;
constexpr double coldest_in_use = 200;  // Kelvin.

// Empty for a periodic face.
std::optional<Face> parse_face(const std::string& name, const std::string& text) {
  std::string words = boost::trim_copy(text);
  const std::size_t end = std::min(words.find_first_of(":=,( "), words.size());
  const std::vector<std::string> kinds{"insulated", "fixed", "flux", "convective", "periodic"};
  const std::size_t kind = index_of_name(name, words.substr(0, end), kinds);
  std::ranges::replace_if(words, boost::is_any_of(":="), ' ');
  words = boost::trim_left_copy_if(words.substr(end), boost::is_any_of(" ,"));
  const std::vector<double> numbers = words.empty()
                                          ? std::vector<double>()
                                          : parse_reals(name, words, -largest_value, largest_value);
  if (numbers.size() != std::array<std::size_t, 5>{0, 1, 1, 2, 0}[kind] ||
      (kind == 3 && numbers[0] < 0)) {
    throw InputError(
        fmt::format("{} must be insulated, periodic, fixed:T, flux:Q or convective:H:T with H from "
                    "0, not '{:.100}'",
                    name, text));
  }
  switch (kind) {
    case 0: return Face{};
    case 1: return Face{.kind = Face::Kind::fixed, .temperature = numbers[0]};
    case 2: return Face{.kind = Face::Kind::flux, .flux = numbers[0]};
    case 3:
      return Face{
          .kind = Face::Kind::convective, .temperature = numbers[1], .transfer = numbers[0]};
    default: return std::nullopt;
  }
}

}  // namespace

bool Params::chooses_solver() {
  const bool walks = given(walkers) || given(steps) || given(finite_volume) || given(margin);
  if (!is_transient && !walks) choose(method, "solver");
  return method == "solver";
}

BodySetup::BodySetup(const Request& request) : Params(request) {
  if (!is_transient) refuse_unless("mode=transient", time, frames, bin, refresh, initial_field);
  if (!has(volume)) fall_back(sample, composite);
  const bool was_converted_to_kelvin = read_phases();
  open_volume();
  read_voxel();
  read_faces();
  read_start();
  const heat::Range tabulated = body.tabulated();
  const double coldest = body.temperatures().low;
  if (was_converted_to_kelvin && tabulated.span() > 0 && (is_transient || has(initial)) &&
      coldest < std::min(tabulated.low, coldest_in_use)) {
    throw InputError(
        fmt::format("the materials' temperatures were converted to kelvin, and this run has {:g} "
                    "K; give its temperatures in kelvin too",
                    coldest));
  }
}

// Returns whether their temperatures were converted to kelvin.
bool BodySetup::read_phases() {
  require_exclusive(materials, conductivity, capacity);
  std::vector<ThermalMaterial> table;
  if (has(materials)) {
    table = read_thermal_table(materials, is_transient, heat::max_labels);
    for (const ThermalMaterial& row : table)
      body.phases.push_back({row.conductivities, row.capacity, row.label});
  } else {
    if (has(volume) && !has(conductivity))
      throw InputError("a volume needs conductivity or materials");
    fall_back(conductivity, sample == uniform ? "1" : "1,10");
    for (const double k : parse_reals("conductivity", conductivity, 0, largest_property))
      body.phases.push_back({{{0, k}}});
  }
  if (has(capacity)) {
    const auto values = parse_reals("capacity", capacity, 0, largest_property);
    if (values.size() != body.phases.size()) {
      throw InputError(fmt::format("conductivity has {} values, and capacity has {}",
                                   body.phases.size(), values.size()));
    }
    for (std::size_t i = 0; i < values.size(); ++i) body.phases[i].capacity = values[i];
  }
  if (body.phases.size() > heat::max_labels)
    throw InputError(fmt::format("over {} phases are given", heat::max_labels));
  return !table.empty() && table[0].was_converted_to_kelvin;
}

void BodySetup::read_faces() {
  fall_back(wraps, !is_transient);
  const auto is_set = [&](const std::string& face) { return has(face); };
  if (is_transient && std::ranges::none_of(faces, is_set) && !has(initial) && !has(initial_field))
    resolve(faces[0], "fixed:1");

  for (int axis = 0; axis < 3; ++axis) {
    int walls = 0;
    int periodic = 0;
    for (const int direction : {2 * axis, 2 * axis + 1}) {
      if (!has(faces[direction])) continue;
      if (!is_transient) refuse_unless("mode=transient; set boundary", faces[direction]);
      if (axis == body.box.dimensions) refuse_unless("a 3D volume", faces[direction]);
      const std::optional<Face> face = parse_face(face_names[direction], faces[direction]);
      ++(face ? walls : periodic);
      body.faces[direction] = face.value_or(Face());
    }
    if (walls > 0 && periodic > 0)
      throw InputError(fmt::format("{} and {} must both be periodic, or neither",
                                   face_names[2 * axis], face_names[2 * axis + 1]));
    if (axis < body.box.dimensions && (walls > 0 || (periodic == 0 && !wraps)))
      body.box.edges[axis] = is_transient ? heat::Edge::walls : heat::Edge::mirror;
  }
}

void BodySetup::read_start() {
  require_exclusive(initial, initial_field);
  if (has(initial)) body.initial = parse_reals("initial", initial, -largest_value, largest_value);
  if (body.initial.size() == 1) body.initial.resize(body.phases.size(), body.initial[0]);
  if (!has(initial_field)) return;

  const ImageFile field = open_image(initial_field);
  const ArraySpec needed{field.spec.dtype, shape_of(body.box.dimensions, body.box.sides)};
  if (field.spec.shape != needed.shape &&
      (needed.shape[0] != 1 ||
       field.spec.shape != Shape(needed.shape.begin() + 1, needed.shape.end())))
    throw InputError(fmt::format("'{}' holds {}, and the volume needs {}", initial_field,
                                 field.spec.text(), needed.text()));
  field_ = field.read().converted(DType::f64);
  body.initial_field = field_->values<double>();
  if (const auto [low, high] = body.temperatures(); std::max(-low, high) > largest_value)
    throw InputError(fmt::format("'{}' has a temperature past {}", initial_field, largest_value));
}

Arrays BodySetup::table_of_materials() const {
  const std::vector<double> table = body.properties();
  return {{"materials", Array::of<double>({std::ssize(table)}, table)}};
}

std::string BodySetup::phases_text(std::span<const std::uint8_t> voxel_phases,
                                   std::span<const heat::Material> by_label) const {
  constexpr std::size_t listed = 8;
  const std::size_t all = body.phases.size();
  const std::size_t levels = by_label.size() / all;
  const auto voxels = heat::count_phases(voxel_phases);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(listed, all); ++i) {
    const heat::Material& material = by_label[i * levels];
    parts.push_back(
        fmt::format("{:.3g}% has k {}{:g}{}",
                    100 * static_cast<double>(voxels[i]) / static_cast<double>(body.box.voxels()),
                    levels > 1 ? "from " : "", material.conductivity,
                    is_transient ? fmt::format(" and C {:g}", material.capacity) : ""));
  }
  if (all > listed) parts.emplace_back("...");
  if (std::ranges::count(body.stretch, 1) < 3) parts.push_back("the spacing is " + voxel);
  return fmt::format("of the volume, {}", fmt::join(parts, "; "));
}

std::vector<std::string> BodySetup::seam_warning(std::span<const std::uint8_t> voxel_phases,
                                                 const heat::Conduction& conduction) const {
  for (int axis = 0; has(volume) && wraps && axis < body.box.dimensions; ++axis) {
    if (heat::texture_along(voxel_phases, conduction, axis).has_seam) {
      return {
          "opposite faces of the volume do not match, so wrapping cuts its paths; consider "
          "boundary=mirror"};
    }
  }
  return {};
}

}  // namespace reprise::harness::heat_adapter
