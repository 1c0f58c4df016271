#include "harness/workloads/sde/paths.hpp"

#include "harness/workloads/sde/plots.hpp"
#include "reference/sde/passage.hpp"
#include "reference/sde/rewrite.hpp"
#include "reference/sde/steps.hpp"
#include "reference/sde/trials.hpp"

namespace reprise::harness::sde_adapter {

using std::int64_t;

// The reference takes about so many steps in its sample, and at least so many paths.
constexpr int64_t sampled_steps = 80'000'000;
constexpr int64_t least_sample = 32;
constexpr int64_t usual_sampled_frames = 1000;
constexpr int64_t most_sampled_values = 1 << 27;
constexpr int64_t most_bins = 1 << 22;  // Of all points.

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

void Paths::set_period() {
  // A boundary lies in one of the wells, so x must not be wrapped.
  const auto watched = has(stop_when) ? condition_.free_names() : std::vector<jit::Node>();
  if (std::ranges::count(watched, variables[0], &jit::Node::name) > 0) {
    if (given(period))
      throw InputError(
          fmt::format("period wraps {}, which stop_when uses; leave it unset", variables[0]));
    return;
  }
  understood_.insert("period");
  if (has(period)) system.period = formula_reader::real_of("period", period);
  if (system.period < 0) throw InputError("period must not be negative");
}

// No formula can name the factor's constants.
void Paths::set_correlated(const NoiseCorrelation& correlations) {
  for (int k = 0; k < std::ssize(variables); ++k) {
    if (correlations.variables().find(variables[k]) != std::string::npos)
      system.correlated.push_back(k);
  }
  const int added = sde::triangle_size(static_cast<int>(system.correlated.size()));
  for (int i = 0; i < added; ++i) scope_.add_scalar("");
  table = correlations.after(table, scan, names_);
}

void Paths::check_saved_sizes() const {
  if (sample_paths > paths)
    throw InputError(fmt::format("sample_paths is more than the {} paths", paths));
  if (sample_paths * ensemble.members >
      most_sampled_values / (sampled_ensemble().frames + 1) / system.variables)
    throw InputError("the sample paths have more than 2^27 values; lower sample_paths or frames");
  if (given(bins) && bins * ensemble.members > most_bins)
    throw InputError("bins, times the points of scan, is more than 2^22");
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
  const auto read = [&](const std::string& term) {
    understood_.insert(key_of(term));
    return formulas[&term] = names_.read(key_of(term), has(term) ? term : "0", own);
  };
  for (const Variable* one : used) {
    read(one->drift);
    read(one->noise);
  }
  if (has(stop_when)) condition_ = read(stop_when);
  for (const auto& [term, formula] : formulas) {
    if (std::ranges::count(formula.free_names(), "drive", &jit::Node::name) > 0)
      names_.add("omega");
  }
  std::vector<std::string> dynamic{"omega"};
  std::ranges::remove_copy(names_.all(), std::back_inserter(dynamic), "omega");
  std::optional<NoiseCorrelation> correlations;
  if (model == "formula" && has(correlation)) {
    understood_.insert(key_of(correlation));
    std::string noisy;
    for (const Variable* one : used) noisy += has(one->noise) ? one->name : "";
    correlations.emplace(correlation, noisy, own, names_);
  }

  const auto usual = [&](const char* with_unit_period, const char* otherwise) {
    return model == "formula" || model == "ou" ? "0"
           : has_unit_period                   ? with_unit_period
                                               : otherwise;
  };
  for (Variable* one : used)
    add_draw(one->start, one == &v ? usual("0", "4*u - 2") : usual("u", "2*pi*u"));
  if (has(stop_when)) add_zero_draw();
  add_draw(phase, usual("0", "2*pi*u"));
  set_period();
  understood_.insert({"convention", "sample_paths"});
  if (given(bins)) understood_.insert("bins");
  fix_constants(dynamic);

  if (has(stop_when)) {
    if (given(warmup) && warmup > 0)
      throw InputError("warmup has no meaning with stop_when, whose times count from the start");
    // No formula can name the clock.
    own.insert(own.begin() + std::ssize(variables), "");
    variables.emplace_back("stopped");
  }
  for (const std::string& name : own) scope_.add_scalar(name);
  for (const std::string& name : dynamic) scope_.add_scalar(name);
  if (correlations) set_correlated(*correlations);
  jit::Functions drifts(scope_);
  jit::Functions noises(scope_);
  const auto add = [&](jit::Functions& to, std::string Variable::* which, bool is_slope = false) {
    for (const Variable* one : used) {
      const std::string& term = one->*which;
      formula_reader::naming(key_of(term), [&] {
        to.add(formulas.at(&term), is_slope ? std::optional(one->name) : std::nullopt);
      });
    }
    if (has(stop_when)) to.add(jit::parse("0"));
  };
  add(drifts, &Variable::drift);
  add(noises, &Variable::noise);
  const jit::Precision precision = is_single() ? jit::Precision::f32 : jit::Precision::f64;
  system.variables = static_cast<int>(variables.size());
  system.drift = drifts.program(precision);
  system.noise = noises.program(precision);
  bool is_additive = true;
  for (int k = 0; k < system.variables; ++k) is_additive &= !system.noise.uses_scalar(k);
  fall_back(method, is_additive ? sde::Method::srk2 : sde::Method::milstein);
  if (!is_additive && method == sde::Method::srk2)
    throw InputError("method=srk2 takes no noise that depends on the state; use milstein or euler");
  if (method == sde::Method::milstein || is_stratonovich) add(noises, &Variable::noise, true);
  if (method == sde::Method::milstein) system.noise = noises.program(precision);
  if (is_stratonovich && !is_additive) {
    system.drift = formula_reader::naming("convention", [&] {
      for (const int k : system.correlated) {
        for (const int j : system.correlated) {
          if (j != k) noises.add(formulas.at(&used[k]->noise), variables[j]);
        }
      }
      return sde::ito_drift(system, noises.program(precision));
    });
  }
  system.method = method;
  system.generator = generator;
  system.dt = dt;
  system.seed = request.seed;
  system.is_damped = (model == "junction" && scan.lowest("gamma", gamma) > 0) ||
                     (model == "ou" && scan.lowest("stiffness", stiffness) > 0);
  unstopped = system;
  system = system_at(dt);
  check_saved_sizes();
  ensemble.probe = usual_probe(system, ensemble, table.at(0).real());
}

void Paths::declare(Problem& problem) const {
  problem.input(starts.shaped(DType::f64, {system.variables + 1, ensemble.members, paths}), [this] {
    Array draws = make_draws();
    if (system.period > 0 && model == "formula" &&
        !is_periodic(unstopped, ensemble,
                     {draws.values<double>().data(), table.values<double>().data()})) {
      throw InputError(fmt::format("the formulas do not repeat when {} grows by period, {:g}",
                                   variables[0], system.period));
    }
    return draws;
  });
  declare_shared(problem, [this](const Arrays& inputs, const Arrays& outputs, int64_t member) {
    const double found = results(sample(inputs, outputs).of_member(member))[0].second.value;
    return system.has_clock && std::isnan(found) ? 0 : found;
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
  problem.files = std::bind_front(files_of_paths, std::cref(*this));
}

sde::System Paths::system_at(double step) const {
  sde::System own = unstopped;
  own.dt = step;
  if (!has(stop_when)) return own;
  return formula_reader::naming("stop_when", [&] { return stopped_when(own, condition_, scope_); });
}

sde::Ensemble Paths::sampled_ensemble() const {
  sde::Ensemble sampled = ensemble;
  if (!given(frames)) sampled.frames = std::min(steps, usual_sampled_frames);
  return sampled;
}

std::vector<std::pair<std::string, Estimate>> Paths::results(const sde::Sample& member) const {
  if (system.has_clock) {
    const sde::Passage found = passage_of(member);
    return {{"passage_time", found.mean},
            {"passage_variance", found.variance},
            {"passed", found.share}};
  }
  const sde::Transport found = transport(member);
  return {{"drift", found.drift}, {"diffusion", found.diffusion}};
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
