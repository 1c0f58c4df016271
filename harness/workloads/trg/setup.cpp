#include "harness/workloads/trg/setup.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/core/support/errors.hpp"
#include "reference/trg/exact.hpp"

namespace reprise::harness::trg_adapter {
namespace {

using Kind = trg::Model::Kind;

constexpr double min_temperature = 0.02;
constexpr double max_temperature = 1e6;
constexpr int max_bond = 10000;
// An even one would keep a harmonic without its mirror image.
constexpr std::int64_t usual_gxy_bond = 21;
// Keeps every Boltzmann weight inside FP64's range.
constexpr double max_field_over_temperature = 100;

const std::vector<std::string> model_parameters{
    "q",      "delta",   "field",       "nematic_field",    "temperature_to", "field_to",
    "points", "spacing", "derivatives", "temperature_step", "field_step"};

void require_model(const Parameters& parameters, const char* name, const char* model) {
  if (parameters.given(name) && parameters.text("model") != model)
    throw InputError(fmt::format("{} needs model={}", name, model));
}

trg::Model read_model(Parameters& parameters) {
  const std::string& name = parameters.text("model");
  trg::Model model{.kind = name == "potts" ? Kind::potts
                           : name == "gxy" ? Kind::gxy
                                           : Kind::ising,
                   .field = parameters.real("field"),
                   .nematic_field = parameters.real("nematic_field")};
  require_model(parameters, "delta", "gxy");
  require_model(parameters, "nematic_field", "gxy");
  if (name != "ising" || parameters.integer("q") != 2) require_model(parameters, "q", "potts");
  if (name == "potts") model.q = static_cast<int>(parameters.integer("q"));
  if (name == "gxy") model.delta = parameters.real("delta");
  if (name != "potts") parameters.resolve("q", {});
  if (name != "gxy") {
    parameters.resolve("delta", {});
    parameters.resolve("nematic_field", {});
  }
  if (!parameters.has("temperature")) {
    parameters.resolve("temperature", name == "custom" ? 1.0
                                      : name == "gxy"  ? 0.9
                                                       : trg::critical_temperature(model));
  }
  model.temperature = parameters.real("temperature");
  return model;
}

std::vector<trg::Model> read_scan(const Parameters& parameters, const trg::Model& first) {
  parameters.require_exclusive("temperature_to", {"field_to"});
  const std::int64_t count = parameters.integer("points");
  const bool of_field = parameters.has("field_to");
  if ((of_field || parameters.has("temperature_to")) != (count > 1))
    throw InputError("a scan needs both points, of 2 or more, and temperature_to or field_to");
  std::vector<trg::Model> models(count, first);
  const auto scanned = of_field ? &trg::Model::field : &trg::Model::temperature;
  for (std::int64_t i = 1; i < count; ++i) {
    const double from = first.*scanned;
    const double to = parameters.real(of_field ? "field_to" : "temperature_to");
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    double& value = models[i].*scanned;
    if (parameters.text("spacing") == "log") {
      if (!(from > 0 && to > 0)) throw InputError("spacing=log needs field and field_to above 0");
      value = i + 1 == count ? to : from * std::pow(to / from, share);
    } else {
      value = std::lerp(from, to, share);
      // A scan through zero must meet it exactly, or rounding would be a field.
      if (std::abs(value) < 1e-14 * std::abs(to - from)) value = 0;
    }
  }
  return models;
}

Neighbours add_neighbours(std::vector<trg::Model>& runs, std::size_t point,
                          double trg::Model::* varied, double step) {
  for (const double sign : {-1, 1}) {
    trg::Model neighbour = runs[point];
    neighbour.*varied += sign * step;
    runs.push_back(neighbour);
  }
  return {std::ssize(runs) - 2, std::ssize(runs) - 1, step};
}

void add_derivatives(const Parameters& parameters, Setup& setup) {
  const std::string& wanted = parameters.text("derivatives");
  if (wanted == "none") return;
  if (setup.dtype != DType::f64)
    throw InputError("derivatives need dtype=f64: differences of FP32 results are noise");
  if (wanted != "temperature" && !parameters.boolean("impurities"))
    throw InputError("the susceptibility is a difference of magnetizations: set impurities=true");
  const double share = parameters.real("temperature_step");
  const double step = parameters.real("field_step");
  for (std::size_t i = 0; i < setup.points.size(); ++i) {
    const trg::Model centre = setup.runs[i];
    if (wanted != "field") {
      setup.points[i].in_temperature =
          add_neighbours(setup.runs, i, &trg::Model::temperature, share * centre.temperature);
    }
    // In an ordered phase the magnetization jumps at zero field, which the step must not cross.
    if (wanted != "temperature") {
      setup.points[i].in_field =
          add_neighbours(setup.runs, i, &trg::Model::field,
                         centre.field == 0 ? step : std::min(step, std::abs(centre.field) / 20));
    }
  }
}

std::vector<ArrayFile> open_tensors(const Parameters& parameters) {
  if (!parameters.has("tensor")) throw InputError("model=custom needs tensor=FILE.npy");
  parameters.require_exclusive("tensor", model_parameters);
  std::vector<ArrayFile> files;
  for (const char* name : {"tensor", "impurity"}) {
    if (!parameters.has(name)) continue;
    const ArraySpec spec = files.emplace_back(parameters.text(name)).spec();
    const Shape& legs = spec.shape;
    if (legs.size() != 4 || legs[0] != legs[1] || legs[2] != legs[3] || spec.count() == 0 ||
        is_complex(spec.dtype)) {
      throw InputError(fmt::format(
          "'{}' holds {}, and {} must be real, not empty, and of shape (n, n, m, m): its legs are "
          "left, right, up and down",
          parameters.text(name), spec.text(), name));
    }
    if (legs != files.front().spec().shape || std::ranges::max(legs) > max_bond) {
      throw InputError(fmt::format("'{}' holds {}: it needs the tensor's shape, with legs up to {}",
                                   parameters.text(name), spec.text(), max_bond));
    }
  }
  return files;
}

Array load_tensors(const Setup& setup) {
  Array tensors(setup.input_specs().at("tensors"));
  for (int which = 0; which < setup.tensors(); ++which) {
    const Array tensor = setup.files[which].read_as_floating_point().converted(setup.dtype);
    if (tensor.first_non_finite()) throw InputError("the tensor overflows FP32: set dtype=f64");
    setup.with_scalar([&]<class T>(T) {
      if (which == 0 &&
          std::ranges::none_of(tensor.values<T>(), [](T x) { return std::isnormal(x); }))
        throw InputError(
            fmt::format("the tensor is all zeros, or too small for {}", name_of(setup.dtype)));
    });
    std::ranges::copy(tensor.bytes(), tensors.data() + which * tensor.spec().bytes());
  }
  return tensors;
}

ArraySpec tensor_spec(const Setup& setup, const trg::Shape& shape) {
  const auto [h, v] = shape;
  return {setup.dtype, {setup.tensors(), h, h, v, v}};
}

}  // namespace

std::vector<Parameter> parameters() {
  return {
      choice_parameter("model", {"ising", "potts", "gxy", "custom"},
                       "gxy is generalized XY. Setting `tensor` chooses custom"),
      real_parameter("temperature", "", min_temperature, max_temperature,
                     "Unset: the critical one; 0.9 for gxy; 1 for custom"),
      real_parameter("field", "0", -1e6, 1e6,
                     "On the spin, on Potts state 0, or on cos t. Order needs a small one to show"),
      integer_parameter("q", "3", 2, 256, "The states of a Potts spin"),
      real_parameter("delta", "0.5", 0, 1,
                     "For gxy, the weight of cos(t - t'); the rest is on cos 2(t - t')"),
      real_parameter("nematic_field", "0", -1e6, 1e6, "For gxy, the field on cos 2t"),
      integer_parameter("bond", "16", 1, max_bond,
                        "The bond dimension D. Unset: 21 for gxy, which an odd one suits; and more "
                        "if its error is large")
          .also("chi"),
      integer_parameter("iterations", "15", 0, 60,
                        "Each is two moves. The lattice's side is 2^(iterations + 1)"),
      choice_parameter("dtype", {"f64", "f32"}, "Of the tensors. f32 gives about six digits"),
      {.name = "impurities",
       .type = ParameterType::boolean,
       .default_value = "true",
       .help = "In a field, carry a tensor for each order parameter. Each costs one more run"},
      real_parameter("temperature_to", "", min_temperature, max_temperature,
                     "The end of a scan over temperature"),
      real_parameter("field_to", "", -1e6, 1e6, "The end of a scan over the field"),
      integer_parameter("points", "1", 1, 10000, "In a scan"),
      choice_parameter("spacing", {"linear", "log"}, "Of a scan's points"),
      choice_parameter("derivatives", {"none", "temperature", "field", "both"},
                       "Two more runs a point for energy and specific heat, or for susceptibility"),
      real_parameter("temperature_step", "0.005", 1e-5, 0.1,
                     "Of the differences, as a share of the temperature"),
      real_parameter("field_step", "1e-6", 1e-10, 0.1,
                     "Of the differences. In a field, at most a twentieth of it"),
      file_parameter("tensor", "Your own T[left, right, up, down], as .npy"),
      file_parameter("impurity",
                     "An impurity tensor for it. Its mean is reported as the magnetization")};
}

Setup::Setup(Parameters& parameters, std::uint64_t case_seed)
    : seed(case_seed),
      dtype(dtype_named(parameters.text("dtype"))),
      schedule{.bond = parameters.integer("bond"),
               .iterations = static_cast<int>(parameters.integer("iterations"))},
      scans_field(parameters.has("field_to")),
      log_spacing(parameters.text("spacing") == "log") {
  if (!parameters.given("model") && (parameters.has("tensor") || parameters.has("impurity")))
    parameters.resolve("model", std::string("custom"));
  require_model(parameters, "tensor", "custom");
  require_model(parameters, "impurity", "custom");
  if (parameters.text("model") == "custom") files = open_tensors(parameters);

  if (parameters.text("model") == "gxy") parameters.choose("bond", usual_gxy_bond);
  schedule.bond = parameters.integer("bond");
  is_bond_given = parameters.given("bond");
  runs = read_scan(parameters, read_model(parameters));
  points.resize(runs.size());
  add_derivatives(parameters, *this);

  if (custom()) {
    schedule.first = {files[0].spec().shape[0], files[0].spec().shape[2]};
    impurities = static_cast<int>(files.size()) - 1;
  } else {
    schedule.first = {runs[0].leg(schedule.bond), runs[0].leg(schedule.bond)};
  }
  for (const trg::Model& run : runs) {
    const double strongest = std::max(std::abs(run.field), std::abs(run.nematic_field));
    if (strongest > max_field_over_temperature * run.temperature) {
      throw InputError(fmt::format("a field may be at most {} times the temperature, not {} at {}",
                                   max_field_over_temperature, strongest, run.temperature));
    }
    if (strongest > 0) impurities = run.orders();
  }
  if (!parameters.boolean("impurities")) impurities = 0;
}

Setup Setup::with_bond(std::int64_t bond) const {
  Setup other = *this;
  other.schedule.bond = bond;
  if (!custom()) other.schedule.first = {runs[0].leg(bond), runs[0].leg(bond)};
  return other;
}

Setup Setup::with_double_steps() const {
  Setup other = *this;
  const auto widen = [&](std::optional<Neighbours>& near, double trg::Model::* varied) {
    if (!near) return;
    other.runs[near->below].*varied -= near->step;
    other.runs[near->above].*varied += near->step;
    near->step *= 2;
  };
  for (Point& point : other.points) {
    widen(point.in_temperature, &trg::Model::temperature);
    widen(point.in_field, &trg::Model::field);
  }
  return other;
}

std::optional<double> Setup::order_by_symmetry(std::int64_t run, int order) const {
  return custom() ? std::nullopt : runs[run].order_by_symmetry(order);
}

Specs Setup::input_specs() const {
  if (custom()) return {{"tensors", tensor_spec(*this, schedule.first)}};
  const std::int64_t leg = schedule.first.horizontal;
  return {{"bond_weights", {DType::f64, {run_count(), leg}}},
          {"site_weights", {DType::f64, {run_count(), tensors(), trg::site_weight_count(leg)}}},
          {"log_scale", {DType::f64, {run_count()}}},
          {"temperature", {DType::f64, {run_count()}}}};
}

Specs Setup::output_specs() const {
  Specs specs{
      {"free_energy", {DType::f64, {run_count()}}},
      {"ratios", {DType::f64, {run_count(), 2}}},
      {"norms", {DType::f64, {run_count(), schedule.iterations + 1}}},
      {"tensors", tensor_spec(*this, schedule.last())},
      {"torus", {DType::f64, {tensors(), schedule.last().horizontal, schedule.last().horizontal}}}};
  if (impurities > 0) specs["orders"] = {DType::f64, {run_count(), impurities}};
  if (schedule.moves() == 0) return specs;
  const trg::Shape before = last_move();
  specs["discarded"] = {DType::f64, {run_count(), schedule.moves()}};
  specs["previous"] = tensor_spec(*this, before);
  specs["isometry"] = {dtype, {before.horizontal, before.horizontal, schedule.kept(before)}};
  specs["spectrum"] = {DType::f64, {schedule.kept(before)}};
  return specs;
}

Arrays Setup::make_inputs() const {
  if (custom()) return {{"tensors", load_tensors(*this)}};
  Arrays inputs = allocate(input_specs());
  auto bond = inputs.at("bond_weights").values<double>().begin();
  auto site = inputs.at("site_weights").values<double>().begin();
  auto log_scale = inputs.at("log_scale").values<double>().begin();
  auto temperature = inputs.at("temperature").values<double>().begin();
  for (const trg::Model& run : runs) {
    *temperature++ = run.temperature;
    const trg::Weights weights = run.weights(schedule.bond);
    bond = std::ranges::copy(weights.bond, bond).out;
    site = std::copy_n(weights.site.begin(),
                       tensors() * trg::site_weight_count(schedule.first.horizontal), site);
    *log_scale++ = weights.log_scale;
  }
  return inputs;
}

}  // namespace reprise::harness::trg_adapter
