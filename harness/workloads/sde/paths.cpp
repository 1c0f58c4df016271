#include "harness/workloads/sde/paths.hpp"

#include <fmt/format.h>

#include "harness/workloads/common/lattice.hpp"
#include "reference/sde/serial.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;

// The built-in models are formulas like any other.
void set_model(Parameters& parameters, Setup& setup) {
  const bool is_unit = parameters.text("potential") == "unit";
  const std::string pushed =
      fmt::format("force + amplitude*drive - {}", is_unit ? "2*pi*cos(2*pi*x)" : "sin(x)");
  std::vector<Setting> settings{{"drift_x", "-stiffness*x"}, {"noise_x", "sqrt(2*noise)"}};
  if (setup.model == "overdamped") settings[0].value = pushed;
  if (setup.model == "junction")
    settings = {
        {"drift_x", "v"}, {"drift_v", pushed + " - gamma*v"}, {"noise_v", "sqrt(2*gamma*noise)"}};
  if (setup.model != "ou") {
    settings.push_back({"period", is_unit ? "1" : "2*pi"});
    setup.understood.insert("potential");
  }
  for (const auto& [name, formula] : settings) {
    if (parameters.given(name)) throw InputError(fmt::format("{} needs model=formula", name));
    parameters.resolve(name, formula);
  }
}

std::string usual_start(const std::string& model, const std::string& name, bool is_unit) {
  if (model == "formula" || model == "ou") return "0";
  if (is_unit) return name == "x0" ? "u" : "0";
  return name == "v0" ? "4*u - 2" : "2*pi*u";
}

sde::Method choose_method(Parameters& parameters, const sde::System& system) {
  bool is_additive = true;
  for (int k = 0; k < system.variables; ++k) is_additive &= !system.noise.uses_scalar(k);
  if (!parameters.has("method")) parameters.resolve("method", is_additive ? "srk2" : "milstein");
  if (!is_additive && parameters.text("method") == "srk2")
    throw InputError("method=srk2 takes no noise that depends on the state; use milstein or euler");
  return static_cast<sde::Method>(
      index_of_name("method", parameters.text("method"), {"srk2", "euler", "milstein"}));
}

// An eighth of the way through the measured steps, and if it can be, after whole turns of the
// drive.
int64_t probe_of(const Paths& setup) {
  const auto measured = static_cast<double>(setup.ensemble.steps - setup.ensemble.warmup);
  const double turn = 2 * std::numbers::pi / std::abs(setup.constants.at(0).real() * setup.dt);
  double steps = measured / 8;
  if (setup.system.is_driven() && turn < measured / 2)
    steps = turn * std::max(1.0, std::round(steps / turn));
  return setup.ensemble.warmup + std::llround(steps);
}

bool is_damped(const Parameters& parameters, const Setup& setup) {
  if (setup.model != "junction" && setup.model != "ou") return false;
  const char* rate = setup.model == "ou" ? "stiffness" : "gamma";
  return setup.scan.lowest(rate, parameters.has(rate) ? parameters.real(rate) : 0) > 0;
}

class Ensemble : public Problem {
 public:
  Ensemble(Parameters& parameters, std::uint64_t seed) : setup_(parameters, seed) {}
  explicit Ensemble(Paths setup) : setup_(std::move(setup)) {}

  Specs input_specs() const override {
    return {
        {"start", {DType::f64, {setup_.system.variables + 1, ensemble_.members, ensemble_.paths}}},
        {"constants", setup_.constants.spec()}};
  }
  Arrays make_inputs() override {
    Arrays inputs{{"start", setup_.make_draws()}, {"constants", setup_.constants.clone()}};
    require_periodic(setup_, inputs);
    return inputs;
  }
  Division division() const override { return {Division::Kind::units, ensemble_.count(), "paths"}; }
  std::string random_stream() const override {
    return setup_.system.generator == sde::Generator::philox ? sde::philox_stream
                                                             : sde::xorshift_stream;
  }
  Verdict judge(const Evidence& evidence) const override { return judge_paths(setup_, evidence); }
  Review review(const Specimen& specimen) override {
    return review_paths(setup_, specimen,
                        [](const Paths& variant) { return std::make_unique<Ensemble>(variant); });
  }

  Plan plan(const Implementation& implementation) const override {
    const bool lacks_generator =
        implementation.from_paper && setup_.system.generator != sde::Generator::xorshift;
    return {.unsupported = lacks_generator ? "the paper's design needs generator=xorshift" : "",
            .outputs = setup_.output_specs(),
            .work = setup_.work(),
            .synchronises = implementation.processor == Processor::gpu,
            .repeatable = true,
            .set_up = std::bind_front(&Ensemble::set_up, this, implementation)};
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    std::string transport =
        setup_.scan.csv_header() + "drift,drift_error,diffusion,diffusion_error\n";
    std::string moments = setup_.scan.csv_header() + "t";
    for (const std::string& name : setup_.variables)
      moments += fmt::format(",mean_{0},variance_{0}", name);
    moments += "\n";
    const double* next = outputs.at("moments").values<double>().data();
    for (int64_t member = 0; member < ensemble_.members; ++member) {
      const auto [drift, diffusion, bias] = transport_at(outputs, member);
      transport += setup_.scan.csv_cells(member) +
                   lattice_adapter::csv_line(
                       std::array{drift.value, drift.error, diffusion.value, diffusion.error});
      for (int64_t frame = 0; frame <= ensemble_.frames;
           ++frame, next += 2 * setup_.variables.size()) {
        moments += fmt::format("{}{:.12g},{}", setup_.scan.csv_cells(member),
                               static_cast<double>(ensemble_.step_of(frame)) * setup_.dt,
                               lattice_adapter::csv_line({next, 2 * setup_.variables.size()}));
      }
    }
    return {{"scan.csv", transport}, {"moments.csv", moments}};
  }

  Specs port_outputs() const override { return {{"estimate", {DType::f64, {ensemble_.members}}}}; }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    Arrays terms = allocate(port_outputs());
    for (int64_t member = 0; double& drift : terms.at("estimate").values<double>())
      drift = transport_at(outputs, member++).drift.value;
    return terms;
  }

 private:
  Transport transport_at(const Arrays& outputs, int64_t member) const {
    return transport_of(setup_, outputs,
                        paths_of(Units(ensemble_.paths), member * ensemble_.paths));
  }

  std::unique_ptr<Runner> set_up(const Implementation& implementation,
                                 const Bindings& bindings) const {
    if constexpr (built_with_cuda) {
      if (implementation.processor == Processor::gpu)
        return set_up_gpu(setup_, implementation, bindings);
    }
    return make_reporting_runner(
        [this, bindings, chosen = paths_of(bindings.units)](const Progress& progress) {
          reference::integrate_paths(setup_.system, ensemble_, inputs_of(bindings.inputs), chosen,
                                     outputs_of(bindings.outputs), progress);
        });
  }

  Paths setup_;
  const sde::Ensemble& ensemble_ = setup_.ensemble;
};

}  // namespace

Paths::Paths(Parameters& parameters, std::uint64_t seed) : Setup(parameters, seed) {
  if (model != "formula") set_model(parameters, *this);
  std::vector<std::string> equations;
  for (const std::string& name : variable_names) {
    if (!parameters.has("drift_" + name) && !parameters.has("noise_" + name)) continue;
    if (model != "formula" &&
        (parameters.given("drift_" + name) || parameters.given("noise_" + name)))
      throw InputError(fmt::format("drift_{0} and noise_{0} need model=formula", name));
    variables.push_back(name);
    equations.insert(equations.end(), {"drift_" + name, "noise_" + name});
  }
  if (variables.empty()) throw InputError("model=formula needs drift_x or noise_x");

  std::vector<std::string> own = variables;
  own.insert(own.end(), {"t", "drive"});
  std::map<std::string, jit::Formula> formulas;
  for (const std::string& name : equations) {
    understood.insert(name);
    formulas[name] = names.read(name, parameters.has(name) ? parameters.text(name) : "0", own);
  }
  const bool has_drive = std::ranges::any_of(formulas, [](const auto& entry) {
    return std::ranges::count(entry.second.free_names(), "drive", &jit::Node::name) > 0;
  });
  if (has_drive) names.add("omega");
  std::vector<std::string> dynamic{"omega"};
  std::ranges::remove_copy(names.all(), std::back_inserter(dynamic), "omega");

  const bool is_unit = parameters.text("potential") == "unit";
  for (const std::string& name : variables)
    add_draw(parameters, name + "0", usual_start(model, name + "0", is_unit));
  add_draw(parameters, "phase", usual_start(model, "phase", is_unit));
  understood.insert("period");
  if (parameters.has("period"))
    system.period = formula_reader::real_of("period", parameters.text("period"));
  if (system.period < 0) throw InputError("period must not be negative");
  fix_constants(parameters, dynamic);

  jit::Scope scope;
  for (const std::string& name : own) scope.add_scalar(name);
  for (const std::string& name : dynamic) scope.add_scalar(name);
  jit::Functions drift(scope);
  jit::Functions noise(scope);
  for (const std::string& name : equations)
    formula_reader::naming(
        name, [&] { (name.starts_with("drift") ? drift : noise).add(formulas.at(name)); });
  const jit::Precision precision = is_single() ? jit::Precision::f32 : jit::Precision::f64;
  system.variables = static_cast<int>(variables.size());
  system.drift = drift.program(precision);
  system.noise = noise.program(precision);
  system.method = choose_method(parameters, system);
  for (const std::string& name :
       system.method == sde::Method::milstein ? variables : std::vector<std::string>())
    formula_reader::naming("noise_" + name, [&] { noise.add(formulas.at("noise_" + name), name); });
  system.noise = noise.program(precision);
  if (parameters.text("generator") == "xorshift") system.generator = sde::Generator::xorshift;
  system.dt = dt;
  system.seed = seed;
  system.is_damped = is_damped(parameters, *this);
  ensemble.probe = probe_of(*this);
}

Specs Paths::output_specs() const {
  Shape state = scan.shape({ensemble.paths});
  const ArraySpec row{DType::f64, state};
  state.insert(state.begin(), system.variables);
  return {{"early", {DType::f64, state}},
          {"settled", row},
          {"probed", row},
          {"final", {DType::f64, state}},
          {"moments", {DType::f64, scan.shape({ensemble.frames + 1, system.variables, 2})}}};
}

std::unique_ptr<Problem> prepare_paths(Parameters& parameters, std::uint64_t seed) {
  return std::make_unique<Ensemble>(parameters, seed);
}

}  // namespace reprise::harness::sde_adapter
