#include "harness/workloads/heat/setup.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "reference/heat/serial.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using heat::Edge;
using heat::Face;
using std::int64_t;

constexpr double largest_value = 1e12;
// A threshold resolves about 1.4e-9, which is 1% of this.
constexpr double least_probability = 1e-7;
constexpr int most_levels = 64;
constexpr int least_levels = 8;
constexpr double walkers_per_cell = 64;
// The default walk crosses a box of up to this many voxels in each window.
constexpr double longest_crossing = 100;

Parameters& with_sample(Parameters& parameters) {
  if (!parameters.has("volume") && !parameters.has("sample"))
    parameters.resolve("sample", "composite");
  return parameters;
}

int64_t integer_or(Parameters& parameters, const char* name, int64_t usual) {
  if (!parameters.has(name)) parameters.resolve(name, usual);
  return parameters.integer(name);
}

int64_t divide_up(double amount, int64_t share) {
  return static_cast<int64_t>(std::max(1.0, std::ceil(amount / static_cast<double>(share))));
}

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

void require_resolvable(const heat::Conduction& conduction, double rate) {
  const auto labels = static_cast<int>(conduction.materials.size());
  for (int from = 0; from < labels; ++from) {
    for (int to = 0; to < labels; ++to) {
      const double bond = conduction.bond(from, to);
      if (bond > 0 && bond < least_probability * rate * conduction.materials[from].capacity) {
        throw InputError(
            "the phases' conductivity over capacity differs by more than 1e7; give the poorest "
            "conductor a conductivity of 0");
      }
    }
  }
}

}  // namespace

Setup::Setup(Parameters& parameters, std::uint64_t case_seed)
    : is_transient(parameters.text("mode") == "transient"),
      seed(case_seed),
      phases(read_phases(with_sample(parameters))),
      volume(parameters, phases, seed),
      conduction{.box = volume.box(),
                 .voxel = parameters.has("voxel") ? parameters.real("voxel") : 1},
      walkers(integer_or(parameters, "walkers", is_transient ? 1 << 18 : 4096)),
      finite_volume(parameters.text("finite_volume")) {
  if (parameters.has("margin")) margin = parameters.real("margin");
  read_faces(parameters);
  read_start(parameters);
  const Range tabulated = make_materials(parameters);
  rate = conduction.least_rate();
  if (rate == 0) throw InputError("no phase has a conductivity above 0");
  require_resolvable(conduction, rate);
  is_transient ? plan_transient(parameters, tabulated) : plan_conductivity(parameters);
  parameters.resolve("steps", steps());
}

void Setup::read_faces(Parameters& parameters) {
  const auto is_set = [&](const char* name) { return parameters.has(name); };
  if (!parameters.has("boundary"))
    parameters.resolve("boundary", is_transient ? "mirror" : "periodic");
  const bool wraps = parameters.text("boundary") == "periodic";
  if (is_transient && std::ranges::none_of(face_names, is_set) && !is_set("initial") &&
      !is_set("initial_field"))
    parameters.resolve("x_low", "fixed:1");

  for (int axis = 0; axis < 3; ++axis) {
    int walls = 0;
    int periodic = 0;
    for (const int direction : {2 * axis, 2 * axis + 1}) {
      const char* name = face_names[direction];
      if (!is_set(name)) continue;
      if (!is_transient)
        throw InputError(fmt::format("{} needs mode=transient; set boundary", name));
      if (axis == box().dimensions) throw InputError(fmt::format("{} needs a 3D volume", name));
      const std::optional<Face> face = parse_face(name, parameters.text(name));
      ++(face ? walls : periodic);
      conduction.faces[direction] = face.value_or(Face());
      if (face && (face->kind == Face::Kind::fixed || face->kind == Face::Kind::convective))
        temperatures.include(face->temperature);
    }
    if (walls > 0 && periodic > 0)
      throw InputError(fmt::format("{} and {} must both be periodic, or neither",
                                   face_names[2 * axis], face_names[2 * axis + 1]));
    if (axis < box().dimensions && (walls > 0 || (periodic == 0 && !wraps)))
      conduction.box.edges[axis] = is_transient ? Edge::walls : Edge::mirror;
  }
}

void Setup::read_start(Parameters& parameters) {
  parameters.require_exclusive("initial", {"initial_field"});
  if (parameters.has("initial_field") && is_transient) {
    const std::string& name = parameters.text("initial_field");
    const ImageFile file = open_image(name);
    const ArraySpec needed{file.spec.dtype, shape_of(box().dimensions, box().sides)};
    if (file.spec.shape != needed.shape &&
        (needed.shape[0] != 1 ||
         file.spec.shape != Shape(needed.shape.begin() + 1, needed.shape.end())))
      throw InputError(fmt::format("'{}' holds {}, and the volume needs {}", name, file.spec.text(),
                                   needed.text()));
    initial_field_ = file.read().converted(DType::f64);
    for (const double value : initial_field_->values<double>()) temperatures.include(value);
    if (std::max(-temperatures.low, temperatures.high) > largest_value)
      throw InputError(fmt::format("'{}' has a temperature past {}", name, largest_value));
    return;
  }
  initial_ = parse_reals("initial", parameters.has("initial") ? parameters.text("initial") : "0",
                         -largest_value, largest_value);
  if (initial_.size() == 1) initial_.resize(phases.size(), initial_[0]);
  if (initial_.size() != phases.size())
    throw InputError(
        fmt::format("initial has {} values, for {} phases", initial_.size(), phases.size()));
  for (const double value : initial_) temperatures.include(value);
}

// Returns the temperatures that the levels cover.
Range Setup::make_materials(const Parameters& parameters) {
  Range tabulated;
  for (const Phase& phase : phases) {
    if (phase.conductivities.size() == 1) continue;
    for (const auto& [temperature, k] : phase.conductivities) {
      if (k == 0) throw InputError("a conductivity that depends on temperature must stay above 0");
      tabulated.include(temperature);
    }
  }
  const bool varies = tabulated.span() > 0;
  if (varies && !is_transient && !parameters.has("initial"))
    throw InputError("k depends on temperature: set initial to the one at which it is wanted");
  constexpr double coldest_in_use = 200;
  if (varies && phases[0].was_converted_to_kelvin &&
      temperatures.low < std::min(tabulated.low, coldest_in_use)) {
    throw InputError(
        fmt::format("the materials' temperatures were converted to kelvin, and this run has {:g} "
                    "K; give its temperatures in kelvin too",
                    temperatures.low));
  }
  if (varies && is_transient) {
    levels.count = std::min(most_levels, heat::max_labels / static_cast<int>(phases.size()));
    if (levels.count < least_levels)
      throw InputError(fmt::format("k can depend on temperature with up to {} phases",
                                   heat::max_labels / least_levels));
    if (std::ranges::count(conduction.faces, Face::Kind::flux, &Face::kind) == 0) {
      tabulated = {std::clamp(tabulated.low, temperatures.low, temperatures.high),
                   std::clamp(tabulated.high, temperatures.low, temperatures.high)};
    }
  }

  const bool has_capacities =
      std::ranges::any_of(phases, [](const Phase& phase) { return phase.capacity.has_value(); });
  for (std::size_t i = 0; i < phases.size(); ++i) {
    const double capacity = is_transient ? phases[i].capacity.value_or(has_capacities ? 0 : 1) : 1;
    for (int level = 0; level < levels.count; ++level) {
      const double at = is_coupled()
                            ? tabulated.low + tabulated.span() * (level + 0.5) / levels.count
                        : varies ? initial_[i]
                                 : 0;
      const double k = phases[i].conductivity_at(at);
      if (k > 0 && capacity == 0)
        throw InputError(fmt::format("phase {} conducts, so it needs a capacity above 0",
                                     phases[i].label.value_or(i)));
      conduction.materials.push_back({k, k > 0 ? capacity : 0});
    }
  }
  return tabulated;
}

// The slowest mode decays in period^2 / (4 pi^2 D) steps, and D is at least 1 / (2 d contrast).
// A window is five times as long.
void Setup::plan_conductivity(Parameters& parameters) {
  for (const char* name : {"time", "frames", "bin", "refresh", "initial_field"}) {
    if (parameters.has(name)) throw InputError(fmt::format("{} needs mode=transient", name));
  }
  double contrast = 1;
  for (const heat::Material& material : conduction.materials) {
    if (material.conductivity > 0) contrast = std::max(contrast, rate / material.conductivity);
  }
  const int period = std::max({box().period(0), box().period(1), box().period(2), 8});
  double usual = windows * std::pow(std::min<double>(period, longest_crossing), 2) *
                 box().dimensions * contrast / 4;
  // Pores bend the paths, which the contrast does not show.
  if (std::ranges::count(conduction.materials, 0.0, &heat::Material::conductivity) > 0) usual *= 10;
  const double wanted =
      parameters.has("steps") ? static_cast<double>(parameters.integer("steps")) : usual;
  frame_steps = std::min(divide_up(wanted, windows), heat::max_steps / windows);
}

void Setup::plan_transient(Parameters& parameters, const Range& tabulated) {
  parameters.require_exclusive("time", {"steps"});
  if (margin) throw InputError("margin needs mode=conductivity");
  if (parameters.has("time") && !parameters.has("voxel") && volume.is_scan())
    throw InputError("time needs voxel, the edge of a voxel in metres");
  frames = integer_or(parameters, "frames", 4);
  is_bin_given = parameters.given("bin");
  const int longest = std::ranges::max(box().sides);
  const auto is_too_fine = [&](int edge) {
    return static_cast<double>(heat::Cells(box(), edge).count()) * walkers_per_cell >
           static_cast<double>(walkers);
  };
  bin = static_cast<int>(integer_or(
      parameters, "bin", *std::ranges::partition_point(std::views::iota(1, longest), is_too_fine)));

  const double wanted = parameters.has("time")
                            ? parameters.real("time") / time_step() * (1 - 1e-12)
                            : static_cast<double>(integer_or(parameters, "steps", 2000));
  if (!(wanted <= heat::max_steps)) {
    throw InputError(fmt::format(
        "time needs {:.3g} steps of {:.3g} s, and the limit is {}; check voxel and capacity",
        wanted, time_step(), heat::max_steps));
  }
  frame_steps = divide_up(wanted, frames);
  if (parameters.has("refresh") && !is_coupled())
    throw InputError("refresh needs a k that depends on temperature");
  if (is_coupled()) {
    refresh = std::min(frame_steps, parameters.has("refresh") ? parameters.integer("refresh")
                                                              : int64_t{8} * bin * bin);
    frame_steps = divide_up(static_cast<double>(frame_steps), refresh) * refresh;
    parameters.resolve("refresh", refresh);
  }
  if (steps() > heat::max_steps)
    throw InputError(fmt::format("whole frames need over {} steps", heat::max_steps));
  const auto count = static_cast<double>(steps());
  if (parameters.has("time")) rate *= std::max(1.0, count * time_step() / parameters.real("time"));
  parameters.resolve("time",
                     parameters.has("time") ? parameters.real("time") : count * time_step());

  for (const Face& face : conduction.faces) {
    for (const double capacity : capacities()) {
      if (capacity > 0)
        largest_gain =
            std::max(largest_gain, std::abs(face.flux) * conduction.voxel / (rate * capacity));
    }
  }
  // The sum over all walkers fits 62 bits, even if each gained at every step.
  Range reach = temperatures;
  if (is_coupled())
    reach = {std::min(reach.low, tabulated.low), std::max(reach.high, tabulated.high)};
  const double largest_sum = (reach.span() + count * largest_gain) * static_cast<double>(walkers);
  scale = {temperatures.low, std::ldexp(1, std::ilogb(std::max(largest_sum, 1e-30)) - 60)};
  if (is_coupled()) {
    levels.lowest = scale.carried(tabulated.low);
    levels.width =
        std::max<int64_t>(1, (scale.carried(tabulated.high) - levels.lowest) / levels.count);
  }
}

std::vector<double> Setup::capacities() const {
  std::vector<double> by_phase(phases.size());
  for (std::size_t i = 0; i < phases.size(); ++i)
    by_phase[i] = conduction.materials[i * levels.count].capacity;
  return by_phase;
}

double Setup::initial_temperature(int64_t voxel, std::uint8_t phase) const {
  return initial_field_ ? initial_field_->at(voxel).real() : initial_[phase];
}

Specs Setup::input_specs() const {
  Specs specs{{"phases", {DType::u8, shape_of(box().dimensions, box().sides)}},
              {"start", {DType::i32, {walkers, 3}}}};
  if (is_transient) specs["start_carried"] = {DType::i64, {walkers}};
  return specs;
}

Specs Setup::output_specs() const {
  Specs specs{{"positions", {DType::i32, {walkers, 3}}}};
  if (!is_transient) {
    specs["path"] = {DType::i32, {windows, walkers, 3}};
    return specs;
  }
  Shape field = shape_of(box().dimensions, cells().sides);
  field.insert(field.begin(), frames);
  specs.insert({{"carried", {DType::i64, {walkers}}},
                {"temperature", {DType::f32, field}},
                {"counts", {DType::u32, field}}});
  return specs;
}

Arrays Setup::make_inputs() const {
  Arrays inputs = allocate(input_specs());
  inputs.at("phases") = volume.phases();
  const auto labels = inputs.at("phases").values<const std::uint8_t>();
  const std::span start(reinterpret_cast<heat::Position*>(inputs.at("start").data()), walkers);
  try {
    reference::scatter(box(), labels, capacities(), seed, start);
  } catch (const std::invalid_argument&) {
    throw InputError("every voxel has a conductivity of 0");
  }
  if (!is_transient) return inputs;
  std::ranges::transform(start, inputs.at("start_carried").values<int64_t>().begin(),
                         [&](const heat::Position& position) {
                           const int64_t voxel = reference::voxel_of(box(), position);
                           return scale.carried(initial_temperature(voxel, labels[voxel]));
                         });
  return inputs;
}

}  // namespace reprise::harness::heat_adapter
