// The views, each pixel's rays, and the meshes' motion.
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <numbers>

#include "formats/table.hpp"
#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::xray_adapter {
namespace {

using std::int64_t;
using std::numbers::pi;
using xray::Vec;

constexpr int64_t max_samples = 4096;
constexpr int64_t max_rays_per_view = int64_t{1} << 36;
constexpr int64_t max_layers = 1 << 22;

Vec vec_at(std::span<const double> numbers, std::size_t first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

// Rodrigues' formula.
xray::Pose pose_of(Vec shift, Vec rotation) {
  const double angle = length(rotation);
  const Vec axis = angle > 0 ? unit(rotation) : Vec{};
  const auto turn = [&](Vec v) {
    return std::cos(angle) * v + std::sin(angle) * cross(axis, v) +
           (1 - std::cos(angle)) * dot(axis, v) * axis;
  };
  return {turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, 1}), shift};
}

// Degrees pass a turn, and are round numbers. Radians that pass two turns end on a half turn, or a
// step short of one.
bool can_be_radians(const std::vector<double>& angles) {
  const auto is_near_whole = [](double x) { return std::abs(x - std::round(x)) < 1e-4; };
  const auto [least, most] = std::ranges::minmax(angles);
  const double reach = std::max(most, -least);
  if (reach < 2 * pi + 0.02) return true;
  if (std::ranges::all_of(angles, [&](double angle) { return is_near_whole(100 * angle); }))
    return false;
  const double step = (most - least) / std::max(1.0, static_cast<double>(angles.size()) - 1);
  return reach <= 4 * pi ||
         (!is_near_whole(100 * reach) &&
          (is_near_whole((most - least) / pi) || is_near_whole((most - least + step) / pi)));
}

// In radians.
std::vector<double> angles_in(const InputTable& table, std::size_t column, const char* parameter,
                              const Parameters& parameters) {
  std::vector<double> angles(table.rows());
  for (int64_t row = 0; row < table.rows(); ++row) angles[row] = table[row][column];
  if (!table.stated_unit(column).empty()) return angles;
  const bool is_imods = same_name(Path(parameters.text(parameter)).extension().string(), ".tlt");
  if (!parameters.has("angle_unit") && !is_imods && !can_be_radians(angles)) {
    throw InputError(fmt::format(
        "'{}' has angles from {:g} to {:g}, which can hardly be radians; write (deg) or (rad) in "
        "its header, or set angle_unit",
        parameters.text(parameter), std::ranges::min(angles), std::ranges::max(angles)));
  }
  if (parameters.has("angle_unit") ? parameters.text("angle_unit") == "deg" : is_imods)
    for (double& angle : angles) angle *= pi / 180;
  return angles;
}

// A column for each axis, with that letter after the name, and before or after each synonym.
void add_vector(std::vector<TableColumn>& columns, const std::string& name, const char* synonyms,
                PhysicalQuantity quantity, const std::string& unit) {
  for (const char axis : {'x', 'y', 'z'}) {
    TableColumn& column = columns.emplace_back(TableColumn{name + axis, "", quantity, unit});
    column.excluded = "yaw pitch roll";
    for (const std::string_view word : words_of(synonyms))
      column.synonyms += fmt::format("{0}{1} {1}{0} ", word, axis);
  }
}

// Both vectors change linearly between keys, so two keys can give several turns.
void read_motions(const Parameters& parameters, int parts, int64_t views, xray::Scan& scan) {
  std::vector<TableColumn> columns{
      {.name = "mesh",
       .synonyms = "meshnumber meshid part object body",
       .is_optional = true,
       .needs_name = true},
      {.name = "view", .synonyms = "frame projection key", .excluded = "time"}};
  add_vector(columns, "", "t d shift translation position", PhysicalQuantity::length,
             parameters.text("unit"));
  add_vector(columns, "r", "rot rotation rotvec", PhysicalQuantity::angle, "rad");
  const InputTable table(parameters.text("motion"), columns);
  if (!table.has(0) && parts > 1) table.require_no_stand_in("mesh");
  const auto turn = [&](std::size_t column) {
    return angles_in(table, column, "motion", parameters);
  };
  const std::array turns{turn(5), turn(6), turn(7)};
  std::array<std::map<double, std::pair<Vec, Vec>>, xray::max_parts> keys;
  for (int64_t row = 0; row < table.rows(); ++row) {
    const double number = table[row][0];
    const bool is_for_all = std::isnan(number);
    const Vec shift = vec_at(table[row], 2);
    const Vec rotation{turns[0][row], turns[1][row], turns[2][row]};
    table.require(is_for_all || (number >= 1 && number <= parts && number == std::floor(number)),
                  row, fmt::format("the mesh's number must be from 1 to {}", parts));
    table.require(length(shift) <= max_length, row, "the shift is too large");
    for (int part = 0; part < parts; ++part) {
      if (!is_for_all && part + 1 != number) continue;
      table.require(keys[part].try_emplace(table[row][1], shift, rotation).second, row,
                    "the view is repeated");
    }
  }
  for (int part = 0; part < parts; ++part) {
    for (int64_t view = 0; !keys[part].empty() && view < views; ++view) {
      const auto time = static_cast<double>(view);
      auto after = keys[part].lower_bound(time);
      const auto before = after == keys[part].begin() ? after : std::prev(after);
      if (after == keys[part].end()) after = before;
      const double share =
          after == before ? 0 : (time - before->first) / (after->first - before->first);
      const auto blend = [&](Vec a, Vec b) { return (1 - share) * a + share * b; };
      scan.motions[part].push_back(pose_of(blend(before->second.first, after->second.first),
                                           blend(before->second.second, after->second.second)));
    }
  }
}

std::vector<double> angles_of(Parameters& parameters) {
  parameters.require_exclusive("angles", {"views", "arc"});
  std::vector<double> angles;
  if (parameters.has("angles")) {
    const InputTable table(
        parameters.text("angles"),
        {{"angle", "angles theta θ phi φ omega tilt rotation", PhysicalQuantity::angle, "rad"}});
    angles = angles_in(table, 0, "angles", parameters);
    parameters.resolve("arc", {});
  } else {
    const auto views = static_cast<double>(parameters.integer("views"));
    for (int64_t view = 0; view < parameters.integer("views"); ++view)
      angles.push_back(parameters.real("arc") * pi / 180 * static_cast<double>(view) / views);
  }
  return angles;
}

// Of a ball about the origin that holds the scene in every view.
double reach_of(const xray::Scene& scene, const xray::Scan& scan) {
  double radius = length(scan.volume.corner);
  double shift = 0;
  for (const Vec& vertex : scene.mesh.vertices) radius = std::max(radius, length(vertex));
  for (const auto& poses : scan.motions) {
    for (const xray::Pose& pose : poses) shift = std::max(shift, length(pose.shift));
  }
  return radius + shift;
}

void add_circle(Parameters& parameters, const std::vector<double>& angles, double reach,
                xray::Scan& scan) {
  const auto real_or = [&](const char* name, double otherwise) {
    if (!parameters.has(name)) parameters.resolve(name, otherwise);
    return parameters.real(name);
  };
  const double sod = scan.is_parallel ? 0 : real_or("sod", 10 * reach);
  const double odd = real_or("odd", sod);
  const double zoom =
      scan.is_parallel
          ? 1
          : (sod + odd) / std::sqrt(std::max(sod * sod - reach * reach, sod * sod / 4));
  const double width = real_or("pixel_width", 2.1 * reach * zoom / std::min(scan.rows, scan.cols));
  const double height = real_or("pixel_height", width);
  for (const double angle : angles) {
    const Vec beam{-std::sin(angle), std::cos(angle), 0};
    scan.views.push_back({scan.is_parallel ? beam : -sod * beam,
                          odd * beam,
                          width * Vec{beam[1], -beam[0], 0},
                          {0, 0, height}});
  }
}

void read_vectors(const Parameters& parameters, xray::Scan& scan) {
  std::vector<TableColumn> columns;
  for (const auto& [name, synonyms] : {std::pair{"src", "s source ray direction"},
                                       {"d", "det detector centre center"},
                                       {"u", ""},
                                       {"v", ""}})
    add_vector(columns, name, synonyms, PhysicalQuantity::length, parameters.text("unit"));
  const InputTable table(parameters.text("vectors"), columns);
  for (int64_t row = 0; row < table.rows(); ++row) {
    const auto numbers = table[row];
    xray::View view{vec_at(numbers, 0), vec_at(numbers, 3), vec_at(numbers, 6), vec_at(numbers, 9)};
    table.require(std::ranges::all_of(numbers, [](double x) { return std::abs(x) <= max_length; }),
                  row, fmt::format("a number is over {:g}", max_length));
    const Vec normal = cross(unit(view.across), unit(view.up));
    table.require(length(normal) > 1e-6, row, "u and v span no plane");
    const Vec beam = scan.is_parallel ? view.source : view.centre - view.source;
    table.require(std::abs(dot(unit(beam), unit(normal))) > 1e-6, row,
                  scan.is_parallel ? "the rays do not cross the detector"
                                   : "the source lies in the detector's plane");
    // ASTRA's own direction is against the travel, which only refraction can tell.
    if (scan.is_parallel) view.source = (dot(beam, view.centre) > 0 ? 1 : -1) * unit(beam);
    scan.views.push_back(view);
  }
}

// Vogel's spiral in opposite pairs, so that the spot's centre is exact.
std::vector<xray::Sample> spot_of(const Parameters& parameters) {
  if (!parameters.has("spot")) return {{}};
  const int64_t count = parameters.integer("spot_samples");
  if (count % 2 != 0) throw InputError("spot_samples must be even");
  std::vector<xray::Sample> points;
  for (int64_t pair = 0; pair < count / 2; ++pair) {
    const double share = static_cast<double>(2 * pair + 1) / static_cast<double>(count);
    const double radius =
        parameters.real("spot") / 2 *
        std::sqrt(parameters.text("spot_shape") == "disc" ? share : -std::log2(1 - share));
    const double angle = pi * std::numbers::phi * static_cast<double>(pair);
    for (const double side : {radius, -radius})
      points.push_back({.spot_across = side * std::cos(angle), .spot_up = side * std::sin(angle)});
  }
  return points;
}

// With a sample mask, all rays go through its apertures. It stands at the origin.
void add_samples(const Parameters& parameters, xray::Scan& scan) {
  std::string text = parameters.text("rays");
  for (const char* cross_sign : {"x", "X"}) boost::replace_all(text, cross_sign, ",");
  const std::vector<double> rays = parse_reals("rays", text, 1, max_samples);
  if (rays.empty() || rays.size() > 2 || std::fmod(rays.front(), 1) + std::fmod(rays.back(), 1) > 0)
    throw InputError("rays must be a whole number, or two such as 16x1");
  const std::vector<xray::Sample> spot = spot_of(parameters);
  if (rays.front() * rays.back() * static_cast<double>(spot.size()) > max_samples)
    throw InputError(fmt::format("rays and spot_samples give over {} rays a pixel", max_samples));

  const double width = parameters.has("aperture") ? parameters.real("aperture") : 1;
  const xray::View& first = scan.views.front();
  const double parallax = parameters.has("aperture") && parameters.has("spot")
                              ? length(first.centre) / length(first.source) / length(first.across)
                              : 0;
  if (!std::isfinite(parallax))
    throw InputError("the sample mask stands at the origin, as does the source");
  scan.scoring.ray_width = width / rays.front();
  scan.samples.clear();
  for (xray::Sample sample : spot) {
    for (int i = 0; i < rays.back(); ++i) {
      for (int j = 0; j < rays.front(); ++j) {
        sample.col = parameters.real("mask_shift") + width * ((j + 0.5) / rays.front() - 0.5) -
                     parallax * sample.spot_across;
        sample.row = (i + 0.5) / rays.back() - 0.5;
        scan.samples.push_back(sample);
      }
    }
  }
}

}  // namespace

void describe_scanner(Parameters& parameters, const xray::Scene& scene, xray::Scan& scan) {
  const std::string& geometry = parameters.text("geometry");
  scan.is_parallel = geometry.starts_with("parallel");
  scan.rows = static_cast<int>(parameters.integer("rows"));
  scan.cols = static_cast<int>(parameters.integer("cols"));
  scan.scoring = {.is_bilinear = parameters.text("scoring") == "bilinear",
                  .opening = parameters.real("opening"),
                  .max_hits = static_cast<int>(parameters.integer("max_hits"))};

  std::vector<double> angles;
  if (parameters.has("vectors")) {
    read_vectors(parameters, scan);
    parameters.resolve("arc", {});
  } else {
    angles = angles_of(parameters);
  }
  const int64_t views = std::ssize(scan.views) + std::ssize(angles);
  const auto parts = static_cast<int>(scene.parts.size());
  parameters.resolve("views", views);
  if (parameters.has("motion")) read_motions(parameters, parts, views, scan);
  if (!angles.empty()) add_circle(parameters, angles, reach_of(scene, scan), scan);

  if (parameters.text("detector") == "cylinder") {
    const xray::View& first = scan.views.front();
    if (!parameters.has("radius"))
      parameters.resolve("radius", length(first.centre - first.source));
    scan.radius = parameters.real("radius");
    for (const xray::View& view : scan.views) {
      if (scan.cols * length(view.across) > pi * scan.radius)
        throw InputError("the detector would be over half a cylinder; raise radius");
    }
  }
  add_samples(parameters, scan);
  if (scan.pixels() * std::ssize(scan.samples) > max_rays_per_view)
    throw InputError("rows, cols, rays and spot_samples give over 2^36 rays a view");
  if (views * std::ssize(scan.samples) * parts > max_layers)
    throw InputError(fmt::format("views times rays a pixel times meshes is over {}", max_layers));
}

}  // namespace reprise::harness::xray_adapter
