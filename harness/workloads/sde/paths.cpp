#include "harness/workloads/sde/paths.hpp"

#include "harness/workloads/sde/plots.hpp"
#include "reference/sde/steps.hpp"
#include "reference/sde/trials.hpp"

namespace reprise::harness::sde_adapter {

using std::int64_t;

// The reference takes about so many steps in its sample, and at least so many paths.
constexpr int64_t sampled_steps = 80'000'000;
constexpr int64_t least_sample = 32;

// The built-in models are formulas like any other.
void Paths::set_model() {
  const auto set = [&](std::string& member, const std::string& formula) {
    if (given(member)) throw InputError(key_of(member) + " needs model=formula");
    resolve(member, formula);
  };
  const std::string pushed =
      fmt::format("force + amplitude*drive - {}", has_unit_period ? "2*pi*cos(2*pi*x)" : "sin(x)");
  if (model == "junction") {
    set(x.drift, "v");
    set(v.drift, pushed + " - gamma*v");
    set(v.noise, "sqrt(2*gamma*noise)");
  } else {
    set(x.drift, model == "ou" ? "-stiffness*x" : pushed);
    set(x.noise, "sqrt(2*noise)");
  }
  if (model == "ou") return;
  set(period, has_unit_period ? "1" : "2*pi");
  understood_.insert("potential");
}

Paths::Paths(const Request& request) : Setup(request) {
  if (model != "formula") set_model();
  std::vector<Variable*> used;
  for (Variable* one : {&x, &v, &y, &z}) {
    if (!has(one->drift) && !has(one->noise)) continue;
    if (model != "formula" && (given(one->drift) || given(one->noise)))
      throw InputError(fmt::format("drift_{0} and noise_{0} need model=formula", one->name));
    used.push_back(one);
    variables.push_back(one->name);
  }
  if (used.empty()) throw InputError("model=formula needs drift_x or noise_x");

  std::vector<std::string> own = variables;
  own.insert(own.end(), {"t", "drive"});
  std::map<const std::string*, jit::Formula> formulas;
  bool has_drive = false;
  for (const Variable* one : used) {
    for (const std::string* term : {&one->drift, &one->noise}) {
      understood_.insert(key_of(*term));
      formulas[term] = names_.read(key_of(*term), has(*term) ? *term : "0", own);
      has_drive |= std::ranges::count(formulas[term].free_names(), "drive", &jit::Node::name) > 0;
    }
  }
  if (has_drive) names_.add("omega");
  std::vector<std::string> dynamic{"omega"};
  std::ranges::remove_copy(names_.all(), std::back_inserter(dynamic), "omega");

  const auto usual = [&](const char* with_unit_period, const char* otherwise) {
    return model == "formula" || model == "ou" ? "0"
           : has_unit_period                   ? with_unit_period
                                               : otherwise;
  };
  for (Variable* one : used)
    add_draw(one->start, one == &v ? usual("0", "4*u - 2") : usual("u", "2*pi*u"));
  add_draw(phase, usual("0", "2*pi*u"));
  understood_.insert("period");
  if (has(period)) system.period = formula_reader::real_of("period", period);
  if (system.period < 0) throw InputError("period must not be negative");
  fix_constants(dynamic);

  jit::Scope scope;
  for (const std::string& name : own) scope.add_scalar(name);
  for (const std::string& name : dynamic) scope.add_scalar(name);
  jit::Functions drifts(scope);
  jit::Functions noises(scope);
  const auto add = [&](jit::Functions& to, const std::string& term,
                       const std::optional<std::string>& by = {}) {
    formula_reader::naming(key_of(term), [&] { to.add(formulas.at(&term), by); });
  };
  for (const Variable* one : used) {
    add(drifts, one->drift);
    add(noises, one->noise);
  }
  const jit::Precision precision = is_single() ? jit::Precision::f32 : jit::Precision::f64;
  system.variables = static_cast<int>(used.size());
  system.drift = drifts.program(precision);
  system.noise = noises.program(precision);
  bool is_additive = true;
  for (int k = 0; k < system.variables; ++k) is_additive &= !system.noise.uses_scalar(k);
  fall_back(method, is_additive ? sde::Method::srk2 : sde::Method::milstein);
  if (!is_additive && method == sde::Method::srk2)
    throw InputError("method=srk2 takes no noise that depends on the state; use milstein or euler");
  for (const Variable* one : used) {
    if (method == sde::Method::milstein) add(noises, one->noise, one->name);
  }
  system.noise = noises.program(precision);
  system.method = method;
  system.generator = generator;
  system.dt = dt;
  system.seed = request.seed;
  system.is_damped = (model == "junction" && scan.lowest("gamma", gamma) > 0) ||
                     (model == "ou" && scan.lowest("stiffness", stiffness) > 0);
  ensemble.probe = usual_probe(system, ensemble, table.at(0).real());
}

void Paths::declare(Problem& problem) const {
  problem.input(starts.shaped(DType::f64, {system.variables + 1, ensemble.members, paths}), [this] {
    Array draws = make_draws();
    if (system.period > 0 && model == "formula" &&
        !is_periodic(system, ensemble,
                     {draws.values<double>().data(), table.values<double>().data()})) {
      throw InputError(fmt::format("the formulas do not repeat when {} grows by period, {:g}",
                                   variables[0], system.period));
    }
    return draws;
  });
  declare_shared(problem, [this](const Arrays& inputs, const Arrays& outputs, int64_t member) {
    return sample(inputs, outputs).of_member(member).transport().drift.value;
  });
  const Shape row = scan.shape({paths});
  Shape state = row;
  state.insert(state.begin(), system.variables);
  problem.outputs({early.shaped(state), settled.shaped(row), probed.shaped(row), last.shaped(state),
                   moments.shaped(scan.shape({ensemble.frames + 1, system.variables, 2}))});
  problem.units(ensemble.count(), "paths");
  problem.division.least_sample = std::max(least_sample, sampled_steps / steps);
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    plan.can_finish = implementation.name == "simd";
    plan.synchronises = implementation.processor == Processor::gpu;
    if (implementation.from_paper && generator != sde::Generator::xorshift)
      plan.unsupported = "the paper's design needs generator=xorshift";
  };
  declare_checks(*this, problem);
  problem.review = std::bind_front(review_paths, std::cref(*this));
  problem.files = std::bind_front(&Paths::files, this);
}

Problem::Files Paths::files(const Arrays& inputs, const Arrays& outputs) const {
  std::string points = scan.csv_header() + "drift,drift_error,diffusion,diffusion_error\n";
  std::string history = scan.csv_header() + "t";
  for (const std::string& name : variables) history += fmt::format(",mean_{0},variance_{0}", name);
  history += "\n";
  const double* next = moments(outputs).data();
  for (int64_t member = 0; member < ensemble.members; ++member) {
    const auto [drift, diffusion, bias] = transport(sample(inputs, outputs).of_member(member));
    points += scan.csv_cells(member) +
              csv_line(std::array{drift.value, drift.error, diffusion.value, diffusion.error});
    for (int64_t frame = 0; frame <= ensemble.frames; ++frame, next += 2 * variables.size()) {
      history += fmt::format("{}{:.12g},{}", scan.csv_cells(member),
                             static_cast<double>(ensemble.step_of(frame)) * dt,
                             csv_line({next, 2 * variables.size()}));
    }
  }
  return with_plots({{"scan.csv", points}, {"moments.csv", history}}, *this);
}

sde::Transport Paths::transport(const sde::Sample& member) const {
  sde::Transport found = member.transport();
  if (!given(steps))
    found.diffusion.error = std::hypot(found.diffusion.error, found.diffusion_bias);
  return found;
}

std::vector<int64_t> paths_of(const Units& units) {
  std::vector<int64_t> paths(units.size());
  for (int64_t i = 0; i < units.size(); ++i) paths[i] = units[i];
  return paths;
}

}  // namespace reprise::harness::sde_adapter
