#include "harness/workloads/lattice_gas/setup.hpp"

#include <fmt/format.h>

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/common/images.hpp"

namespace reprise::harness::lattice_gas_adapter {
namespace {

using std::int64_t;

constexpr double max_sites = 0x1p34;
constexpr double max_side = 1 << 24;
constexpr double cells_across = 256;

std::optional<Stencil> open_stencil(Parameters& parameters, const char* name) {
  if (!parameters.has(name)) return std::nullopt;
  Stencil stencil{parameters.text(name), name == std::string("mask") || !parameters.has("mask")
                                             ? open_chosen_image(parameters, name)
                                             : open_image(parameters.text(name))};
  voxel_metres(stencil.file, 2, parameters, name);
  const Shape& shape = stencil.file.spec.shape;
  if (shape.size() == 2) return stencil;
  if (!parameters.has("slice")) parameters.resolve("slice", shape[0] / 2);
  stencil.page = parameters.integer("slice");
  if (stencil.page >= shape[0])
    throw InputError(
        fmt::format("slice must be below {}, the pages of '{}'", shape[0], stencil.name));
  return stencil;
}

Shape page_of(const Stencil& stencil) {
  return {stencil.file.spec.shape.end() - 2, stencil.file.spec.shape.end()};
}

// Rows are closer than columns, so an image takes more of them to keep its shape.
std::vector<int> sides_for(const Stencil& stencil, double scale) {
  const Shape page = page_of(stencil);
  const double width = std::max(1.0, std::round(static_cast<double>(page[1]) * scale));
  const double height = 2 * std::max(1.0, std::round(static_cast<double>(page[0]) * scale /
                                                     lattice_gas::row_spacing / 2));
  if (width * height > max_sites || std::max(width, height) > max_side)
    throw InputError(fmt::format("at this scale, '{}' makes over 2^34 sites, or 2^24 along a side",
                                 stencil.name));
  return {static_cast<int>(width), static_cast<int>(height)};
}

std::vector<int> read_weights(Parameters& parameters) {
  if (!parameters.has("weights")) return std::vector<int>(parameters.integer("range"), 1);
  std::vector<int> weights;
  for (const double weight : parse_reals("weights", parameters.text("weights"),
                                         -lattice_gas::max_weight, lattice_gas::max_weight)) {
    if (weight != std::trunc(weight))
      throw InputError(
          fmt::format("weights must be whole numbers, not {}; scale them all", weight));
    weights.push_back(static_cast<int>(weight));
  }
  if (weights.size() > lattice_gas::max_range)
    throw InputError(fmt::format("weights has over {} values", lattice_gas::max_range));
  if (parameters.given("range") && parameters.integer("range") != std::ssize(weights))
    throw InputError(fmt::format("weights has {} values, and range is {}", weights.size(),
                                 parameters.integer("range")));
  parameters.resolve("range", std::ssize(weights));
  return weights;
}

}  // namespace

std::vector<Parameter> parameters() {
  Parameter start = choice_parameter(
      "start", {"mixture", "separated", "drop", "slug", "single", "wave"},
      "Unset: mixture, or single for fhp1. separated repeats a 256 x 256 mixture after 1000 steps");
  start.default_value.clear();
  std::vector<Parameter> all{
      {.name = "dims",
       .help = "Columns and rows. The rows must be even. Unset: 128,128, or an image's"},
      choice_parameter("rule", {"immiscible", "fhp1"}, "fhp1 has one colour and six channels"),
      real_parameter("density", "0.7", 0.001, 0.999, "Particles for each channel"),
      start,
      real_parameter("fraction", "0.5", 0, 1,
                     "The red share of a mixture, or of the width for a slug"),
      real_parameter("radius", "", 1, max_side, "Of the red drop. Unset: a seventh of the width"),
      real_parameter("speed", "0.1", 0.001, 0.3,
                     "The amplitude of the wave, whose y velocity is a sine of x"),
      {.name = "colours",
       .type = ParameterType::file,
       .help = "An image to start from: red where it is bright"},
      {.name = "mask", .type = ParameterType::file, .help = "A picture or a scan of the solid"},
      real_parameter("threshold", "", -1e30, 1e30,
                     "The mask is bright from this value up. Unset: its middle"),
      choice_parameter("solid", {"bright", "dark"}, "Which of the mask's pixels are solid"),
      integer_parameter("slice", "", 0, max_side,
                        "The page of a 3D scan, from 0. Unset: the middle one"),
      real_parameter("scale", "1", 0.001, 1000, "Lattice spacings for each pixel"),
      choice_parameter("walls", {"none", "channel"}, "channel makes the first and last rows solid"),
      integer_parameter("wetting", "0", -lattice_gas::channels, lattice_gas::channels,
                        "The solid's colour: 7 draws red to it most"),
      integer_parameter("range", "1", 1, lattice_gas::max_range, "Of the colour field, in sites"),
      {.name = "weights", .help = "Of each distance in the field: whole numbers. Unset: all 1"},
      real_parameter("temperature", "0", 0, lattice_gas::max_temperature,
                     "Above 0, an outcome has the weight exp(q.F / temperature)"),
      real_parameter("force", "0", 0, 1,
                     "The chance, at each site and step, that a particle turns from -x to +x"),
      integer_parameter("steps", "500", 1, 0x1p32, "In all"),
      integer_parameter("warmup", "0", 0, 0x1p32, "Steps before the frames begin"),
      integer_parameter("frames", "1", 1, 100000,
                        "States kept, evenly spaced. Observables are averaged over them"),
      integer_parameter(
          "bin", "", 1, max_side,
          "Sites along a cell of the saved fields. Unset: for 256 cells across, or 4")};
  add_image_parameters(all);
  return all;
}

Setup::Setup(Parameters& parameters, std::uint64_t seed)
    : options{.rule = parameters.text("rule") == "fhp1" ? lattice_gas::Rule::fhp1
                                                        : lattice_gas::Rule::classes,
              .weights = read_weights(parameters),
              .wetting = static_cast<int>(parameters.integer("wetting")),
              .force = parameters.real("force"),
              .temperature = parameters.real("temperature"),
              .seed = seed},
      mask(open_stencil(parameters, "mask")),
      colours(open_stencil(parameters, "colours")),
      solid_is_bright(parameters.text("solid") == "bright"),
      is_channel(parameters.text("walls") == "channel"),
      density(parameters.real("density")),
      fraction(parameters.real("fraction")),
      speed(parameters.real("speed")),
      steps(parameters.integer("steps")),
      warmup(parameters.integer("warmup")),
      frames(parameters.integer("frames")) {
  for (const char* name : {"steps", "warmup", "frames"}) {
    if (parameters.given(name)) given.insert(name);
  }
  parameters.require_exclusive("colours", {"start"});
  parameters.require_exclusive("dims", {"mask", "colours"});
  for (const char* name : {"threshold", "solid"}) {
    if (parameters.given(name) && !mask) throw InputError(fmt::format("{} needs a mask", name));
  }
  if (!mask && !colours) refuse_image_parameters(parameters, "a mask");
  if (parameters.has("threshold")) mask->threshold = parameters.real("threshold");
  if (mask && colours && page_of(*mask) != page_of(*colours))
    throw InputError(fmt::format("'{}' and '{}' differ in size", mask->name, colours->name));
  const std::vector<int> sides =
      mask || colours
          ? sides_for(mask ? *mask : *colours, parameters.real("scale"))
          : parse_sides(parameters.has("dims") ? parameters.text("dims") : "128,128", max_sites);
  if (sides.size() != 2 || sides[1] % 2 != 0)
    throw InputError(fmt::format("dims must be columns and an even number of rows, not {}",
                                 parameters.text("dims")));
  options.width = sides[0];
  options.height = sides[1];
  parameters.resolve("dims", fmt::format("{},{}", sides[0], sides[1]));

  const bool is_fhp1 = options.rule == lattice_gas::Rule::fhp1;
  if (!colours && !parameters.has("start"))
    parameters.resolve("start", is_fhp1 ? "single" : "mixture");
  start = colours ? "image" : parameters.text("start");
  if (is_fhp1 && start != "single" && start != "wave")
    throw InputError("rule=fhp1 has one colour, so start must be single or wave");
  if (parameters.has("radius") && start != "drop") throw InputError("radius needs start=drop");
  const std::array<std::tuple<const char*, bool, const char*>, 7> needs{
      {{"scale", mask || colours, "an image"},
       {"slice", mask || colours, "an image"},
       {"wetting", has_solids(), "a mask or walls"},
       {"speed", start == "wave", "start=wave"},
       {"range", !is_fhp1, "two colours"},
       {"weights", !is_fhp1, "two colours"},
       {"temperature", !is_fhp1, "two colours"}}};
  for (const auto& [name, is_met, need] : needs) {
    if (parameters.given(name) && !is_met) throw InputError(fmt::format("{} needs {}", name, need));
  }
  radius = parameters.has("radius") ? parameters.real("radius") : options.width / 7.0;
  if (frames > steps - warmup)
    throw InputError(
        fmt::format("steps must be at least warmup + frames, which is {}", warmup + frames));
  bin = static_cast<int>(
      parameters.has("bin")
          ? parameters.integer("bin")
          : std::max(4L, std::lround(std::max(sides[0], sides[1]) / cells_across)));
}

Specs Setup::input_specs() const {
  Specs specs{{"start", {DType::u8, {2, options.height, options.width}}}};
  if (has_solids()) specs["solid"] = {DType::u8, {options.height, options.width}};
  return specs;
}

Specs Setup::output_specs() const {
  return {{"frames", {DType::u8, {frames, 2, options.height, options.width}}},
          {"pushes", {DType::i64, {frames + 1}}}};
}

}  // namespace reprise::harness::lattice_gas_adapter
