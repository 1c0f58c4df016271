#include "harness/workloads/gpe/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/gpe/keys.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;

constexpr double bohr_radius = 5.2917720859e-11;  // The published programs' value, in metres.
constexpr int least_side = 8;
constexpr double most_points = 0x1p36;
constexpr int64_t most_records = 10'000'000;
constexpr std::size_t longest_name = 200;
constexpr std::array<const char*, 3> frequency_keys{"gamma", "nu", "lambda"};

gpe::Axis free_axis(const Parameters& parameters, char name) {
  const int64_t points = parameters.integer({'n', name});
  if (points % 2 != 0 || points < least_side) {
    throw InputError(
        fmt::format("n{} must be even and at least {}, not {}", name, least_side, points));
  }
  return {name, static_cast<int>(points), parameters.real({'d', name}),
          parameters.real(frequency_keys[name - 'x'])};
}

double frozen_width(Parameters& parameters, char name) {
  const std::string key{'d', '_', name};
  const char* frequency = frequency_keys[name - 'x'];
  if (!parameters.has(key)) {
    if (parameters.real(frequency) == 0)
      throw InputError(
          fmt::format("{}=0 cannot freeze {}; raise it, or set {}", frequency, name, key));
    parameters.resolve(key, 1 / std::sqrt(parameters.real(frequency)));
  }
  return parameters.real(key);
}

bool is_the_sample(const Parameters& parameters) {
  const Parameters sample(gpe_adapter::parameters(), {});
  return std::ranges::all_of(gpe_adapter::parameters(), [&](const Parameter& key) {
    const bool is_about_output =
        key.name.find("out") != std::string::npos || key.name == "potmem" || key.name == "device";
    return is_about_output || parameters.values().at(key.name) == sample.values().at(key.name);
  });
}

// The power of two that goes furthest towards this factor without passing it.
double octaves_towards(double factor) {
  return std::exp2(std::trunc(std::log2(factor)));
}

// The sample's grid and step suit the sample's trap. Lengths go as one over the root of a
// frequency, and times as one over the frequency.
void follow_the_trap(Parameters& parameters) {
  const Parameters sample(gpe_adapter::parameters(), {});
  const std::string& geometry = parameters.text("geometry");
  double fastest = 0;
  double finest = INFINITY;
  for (const char name : geometry == "3d" ? "xyz" : geometry) {
    const char* key = frequency_keys[name - 'x'];
    const std::string spacing{'d', name};
    if (const double frequency = parameters.real(key); frequency > 0 && !parameters.has("start"))
      parameters.choose(
          spacing, sample.real(spacing) * octaves_towards(std::sqrt(sample.real(key) / frequency)));
    fastest = std::max(fastest, parameters.real(key));
    finest = std::min(finest, parameters.real(spacing));
  }
  if (fastest == 0) return;
  // A cloud may be far smaller than a weak trap, so a longer step must also suit the grid.
  const double by_grid = std::max(1.0, std::pow(finest / sample.real("dx"), 2));
  parameters.choose("dt", sample.real("dt") *
                              octaves_towards(std::min(sample.real("lambda") / fastest, by_grid)));
}

gpe::Model model_of(Parameters& parameters) {
  gpe::Model model{
      .time_step = static_cast<double>(parameters.integer("option")) * parameters.real("dt"),
      .cutoff = parameters.real("cutoff")};
  const auto axis = [&](char name) { return free_axis(parameters, name); };
  if (const std::string geometry = parameters.text("geometry"); geometry == "3d") {
    model.axes = {axis('x'), axis('y'), axis('z')};
  } else {
    const char frozen = geometry == "xy" ? 'z' : 'y';
    model.axes = {gpe::Axis{frozen}, axis('x'), axis(geometry[1])};
    model.frozen_width = frozen_width(parameters, frozen);
    for (const std::string& unused :
         std::array<std::string, 3>{{{'n', frozen}, {'d', frozen}, "cutoff"}})
      parameters.resolve(unused, {});
  }
  if (static_cast<double>(model.points()) > most_points)
    throw InputError("nx, ny and nz give more than 2^36 points");
  return model;
}

gpe::Couplings couplings_of(Parameters& parameters) {
  const auto replace = [&](const char* key, const char* winners) {
    if (parameters.given(key))
      throw InputError(fmt::format("{} has no effect beside {}; set that instead", key, winners));
    parameters.resolve(key, {});
  };
  const double scale =
      static_cast<double>(parameters.integer("natoms")) * bohr_radius / parameters.real("aho");
  if (parameters.has("g0") && parameters.has("gdd0")) {
    for (const char* key : {"natoms", "aho"}) replace(key, "g0 and gdd0");
  }
  if (parameters.has("g0")) {
    replace("as", "g0");
  } else {
    parameters.resolve("g0", 4 * std::numbers::pi * parameters.real("as") * scale);
  }
  if (parameters.has("gdd0")) {
    replace("add", "gdd0");
  } else {
    parameters.resolve("gdd0", 3 * parameters.real("add") * scale);
  }
  return {parameters.real("g0"), parameters.real("gdd0")};
}

// Every file goes into the folder that --save names, so a name loses its own folders.
FileNames names_of(const Parameters& parameters, bool has_history) {
  std::map<std::string, std::string> key_by_name;
  const auto name = [&](const std::string& key, const char* otherwise) {
    std::string text = otherwise;
    if (parameters.has(key)) {
      const Path path = parameters.text(key);
      text = path.extension() == ".txt" ? path.stem() : path.filename();
      if (text.empty() || text.size() > longest_name || text != printable(text))
        throw InputError(fmt::format("{} must name a file, in up to {} bytes", key, longest_name));
    }
    const auto [other, is_new] = key_by_name.emplace(text, key);
    if (!is_new && !text.empty())
      throw InputError(fmt::format("{} and {} both name '{}'", other->second, key, text));
    return text;
  };
  return {
      name("output", "stages"),
      name("rmsout", "rms"),
      name("dynaout", has_history ? "dyna" : ""),
      {name("initout", ""), name("nstpout", ""), name("npasout", ""), name("nrunout", "density")}};
}

}  // namespace

Setup::Setup(Parameters& parameters) {
  is_sample = is_the_sample(parameters);
  read_input_file(parameters);
  if (parameters.has("input")) {
    for (const char* key :
         {"dt", "nstp", "npas", "nrun", "nx", "ny", "nz", "dx", "dy", "dz", "cutoff"})
      parameters.count_as_given(key);
  }
  for (const auto& [name, value] : parameters.values()) {
    if (parameters.given(name)) given.insert(name);
  }
  if (parameters.has("start")) parameters.choose("nstp", int64_t{0});
  follow_the_trap(parameters);
  dt = parameters.real("dt");
  is_real_time = parameters.text("evolution") == "real";
  model = model_of(parameters);

  const gpe::Couplings held = couplings_of(parameters);
  const gpe::Couplings last{held.contact * parameters.real("gpar"),
                            held.dipolar * parameters.real("gddpar")};
  schedule = {{parameters.integer("nstp"), parameters.integer("npas"), parameters.integer("nrun")},
              held,
              is_real_time ? last : held};
  if (schedule.total() == 0) throw InputError("nstp, npas and nrun are all 0");
  if (!is_real_time && (parameters.real("gpar") != 1 || parameters.real("gddpar") != 1))
    warnings.emplace_back("gpar and gddpar act only with evolution=real");

  if (parameters.has("tolerance")) {
    if (is_real_time) throw InputError("tolerance applies only to evolution=imaginary");
    tolerance = parameters.real("tolerance");
  }
  if (parameters.has("outstpt") || parameters.has("dynaout"))
    record_stride = parameters.has("outstpt") ? parameters.integer("outstpt") : 1;
  if (records() > most_records)
    throw InputError(fmt::format("over {} sizes would be recorded; raise outstpt", most_records));
  for (int a = 0; a < 3; ++a)
    text_strides[a] =
        static_cast<int>(parameters.integer(std::string("outstp") + model.axes[a].name));
  names = names_of(parameters, record_stride > 0);

  if (parameters.has("start")) {
    open_start(parameters.text("start"));
  } else if (is_real_time && schedule.end_of(1) == 0) {
    throw InputError(
        "in real time, nstp=0 continues an imaginary-time run: set start to the psi.npy or the "
        "density (.bin) that it saved");
  }
}

void Setup::open_start(const std::string& path) {
  start_path_ = path;
  start_.emplace(path, DType::f64);
  const ArraySpec& spec = start_->spec();
  start_is_raw_ = spec.shape == Shape{model.points()} && Path(path).extension() != ".npy";
  if (spec.shape != shape() && !start_is_raw_) {
    throw InputError(fmt::format("'{}' holds {}, and the grid is {}", path, spec.text(),
                                 fmt::join(shape(), " x ")));
  }
  if (is_complex(spec.dtype) && !is_real_time)
    throw InputError(fmt::format("'{}' is complex, which needs evolution=real", path));
}

bool Setup::is_repulsive() const {
  return std::ranges::all_of(
      std::array{schedule.held, schedule.last}, [](const gpe::Couplings& each) {
        return each.contact >= 4 * std::numbers::pi / 3 * std::max(each.dipolar, -2 * each.dipolar);
      });
}

Shape Setup::shape() const {
  Shape sides;
  for (const gpe::Axis& axis : model.free_axes()) sides.push_back(axis.points);
  return sides;
}

int64_t Setup::records() const {
  return record_stride == 0 ? 0 : (schedule.total() - schedule.end_of(1)) / record_stride;
}

Specs Setup::output_specs() const {
  Specs specs{{"psi", state_spec()},
              {"stages", {DType::f64, {rows, sizeof(Row) / sizeof(double)}}}};
  if (records() > 0) specs["squares"] = {DType::f64, {records(), 3}};
  if (tolerance) specs["converged_at"] = {DType::i64, {}};
  for (int row = 0; row + 1 < rows; ++row) {
    if (!names.densities[row].empty()) specs[density_output(row)] = {DType::f64, shape()};
  }
  return specs;
}

Array Setup::make_start() const {
  if (made_start) return *made_start;
  if (!start_) {
    Array psi(state_spec());
    with_state(psi, [&](auto* values) { gpe::fill_gaussian(model, values); });
    return psi;
  }
  Array stored = start_->read_as_floating_point().reshaped(shape());
  if (!is_complex(stored.spec().dtype)) {
    stored = stored.converted(DType::f64);
    Array root = stored.clone();
    for (double& value : root.values<double>()) value = std::sqrt(value);
    const double root_norm = gpe::norm_of(model, root.values<double>().data());
    if (start_is_raw_ && std::isnan(root_norm))
      throw InputError(fmt::format("'{}' has a negative value, so it is no density", start_path_));
    // A saved density sums to 1, where a saved psi's square does.
    if (start_is_raw_ || std::abs(root_norm - 1) < 1e-6) stored = root;
  }
  Array psi = stored.converted(state_spec().dtype);
  const double norm = with_state(psi, [&](auto* values) { return gpe::norm_of(model, values); });
  if (!std::isnormal(norm))
    throw InputError(fmt::format("'{}' cannot be normalised: its norm is {}", start_path_, norm));
  return psi;
}

Stage::Stage(const Setup& setup, const Arrays& outputs, int index)
    : row(reinterpret_cast<const Row*>(outputs.at("stages").data())[index]) {
  const gpe::Couplings couplings = setup.schedule.at(setup.schedule.end_of(index));
  with_flow = gpe::energies_of(setup.model, row.integrals, couplings, gpe::Flow::included);
  printed = setup.is_real_time
                ? gpe::energies_of(setup.model, row.integrals, couplings, gpe::Flow::left_out)
                : with_flow;
  for (int a = 0; a < 3; ++a) rms[a] = std::sqrt(row.integrals.squares[a]);
  rms_r = std::hypot(rms[0], rms[1], rms[2]);
}

}  // namespace reprise::harness::gpe_adapter
