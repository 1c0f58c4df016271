#include "harness/workloads/sde/setup.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "harness/core/arrays/array_file.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/jit/evaluator.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using formula_reader::text_parameter;
using std::int64_t;

constexpr double max_paths = 0x1p32;
constexpr double steps_per_period = 100;
constexpr double usual_dt = 0.01;
constexpr double longest_usual_dt = 0.125;
// The least that a step of one variable costs.
constexpr double step_flops = 4;
constexpr int64_t lengthening = 4;
constexpr double noticed_bias = 0.01;
constexpr double runs_per_false_doubt = 1e4;

}  // namespace

std::vector<Parameter> parameters() {
  constexpr double large = 1e30;
  std::vector<Parameter> all{
      choice_parameter("model", {"junction", "overdamped", "ou", "kuramoto", "formula"},
                       "`ou` is Ornstein and Uhlenbeck's process, and `formula` your own"),
      real_parameter("force", "0.5", -large, large, "f, the junction's bias current"),
      real_parameter("noise", "0.5", 0, large, "D"),
      real_parameter("gamma", "0.9", 0, large, "The junction's damping"),
      real_parameter("amplitude", "0", -large, large, "Of the junction's drive"),
      real_parameter("omega", "1", -large, large, "Of the drive, cos(omega t + phase)"),
      choice_parameter("potential", {"2pi", "unit"},
                       "Its period: the force is -sin x, or -2 pi cos(2 pi x)"),
      real_parameter("stiffness", "1", -large, large, "k, of `ou`"),
      real_parameter("coupling", "2", -large, large, "K, of `kuramoto`"),
      text_parameter("frequency", "Of the oscillators, as x0 is. Unset: 0")};
  for (const std::string& name : variable_names) {
    all.push_back(text_parameter("drift_" + name, "For `formula`: in x, v, y, z, t and drive"));
    all.push_back(text_parameter("noise_" + name, "For `formula`: the factor of its dW"));
    all.push_back(text_parameter(name + "0",
                                 "The start: a formula in u, which is uniform on (0, 1), or a .npy "
                                 "file. Unset: the model's"));
  }
  all.insert(
      all.end(),
      {text_parameter("phase",
                      "Of the drive, as x0 is. Unset: 2*pi*u, or 0 for `unit` and `formula`"),
       text_parameter(
           "period",
           "Of a formula in x, such as 2*pi. x is then wrapped, and FP32 sines are fast ones"),
       text_parameter(any_name, "Each other name in the formulas: a number"),
       text_parameter("scan", "NAME:LOW:HIGH:COUNT, or several of those with commas between"),
       integer_parameter("paths", "4096", 1, max_paths, "Or oscillators, at each point of a scan"),
       real_parameter("dt", "", 1e-30, large,
                      "Unset: 0.01, or with a drive a hundredth of its period, up to 0.125; or "
                      "less if that shows a bias"),
       integer_parameter("steps", "2000", 1, 1e10,
                         "In all. Unset: more, until the means are stationary"),
       integer_parameter(
           "warmup", "", 0, 1e10,
           "Steps left out of the means. Unset: a tenth, or for `kuramoto` half; or more"),
       integer_parameter("frames", "10", 1, 100000,
                         "Times at which moments or a histogram are taken"),
       integer_parameter("bins", "64", 1, 4096, "Of the histogram of `kuramoto`"),
       {.name = "method",
        .type = ParameterType::choice,
        .choices = {"srk2", "euler", "milstein"},
        .help = "Unset: srk2, or milstein if the noise depends on the state"},
       choice_parameter("dtype", {"f32", "f64"}, "Of the arithmetic"),
       choice_parameter("generator", {"philox", "xorshift"}, "The second is the paper's"),
       lattice_adapter::margin_parameter()});
  return all;
}

Setup::Setup(Parameters& parameters, std::uint64_t seed)
    : model(parameters.text("model")),
      scan(parameters, "scan"),
      names(parameters, scan.names()),
      ensemble{scan.members(), parameters.integer("paths"), parameters.integer("steps")},
      dtype(dtype_named(parameters.text("dtype"))),
      seed(seed),
      margin(lattice_adapter::margin_of(parameters)),
      understood{"model",  "scan",   "paths", "dt",        "steps", "warmup",
                 "frames", "method", "dtype", "generator", "margin"} {
  if (static_cast<double>(ensemble.count()) > max_paths)
    throw InputError("paths, times the points of scan, is more than 2^32");
  for (const char* name : {"dt", "steps", "warmup"}) {
    if (parameters.given(name)) given.insert(name);
  }
  if (!parameters.has("warmup"))
    parameters.resolve("warmup", ensemble.steps / (model == "kuramoto" ? 2 : 10));
  ensemble.warmup = parameters.integer("warmup");
  if (ensemble.warmup >= ensemble.steps)
    throw InputError("warmup must be less than steps, which include it");
  ensemble.frames = std::min(parameters.integer("frames"), ensemble.steps);
  if (scan.lowest("noise", 0) < 0 || scan.lowest("gamma", 0) < 0)
    throw InputError("scan must not take noise or gamma below 0");
}

void Setup::add_draw(Parameters& parameters, const std::string& name, const std::string& usual) {
  understood.insert(name);
  if (!parameters.has(name)) parameters.resolve(name, usual);
  Draw& draw = draws_.emplace_back(Draw{name});
  if (!parameters.is_file(name)) {
    draw.formula = names.read(name, parameters.text(name), {"u"});
    return;
  }
  const ArrayFile file(parameters.text(name));
  if (file.spec().count() != ensemble.paths || is_complex(file.spec().dtype)) {
    throw InputError(
        fmt::format("{} needs a real value for each of {} paths, but '{}' is {}; set paths", name,
                    ensemble.paths, parameters.text(name), file.spec().text()));
  }
  draw.values = file.read_as_floating_point().converted(DType::f64);
}

void Setup::fix_constants(Parameters& parameters, const std::vector<std::string>& dynamic) {
  names.require_all_used();
  for (const auto& [name, value] : parameters.values()) {
    if (parameters.given(name) && !names.uses(name) && !understood.contains(name))
      throw InputError(fmt::format("{} has no meaning for model={}", name, model));
  }
  scan.check(names, names.all());
  constants = scan.table(names, dynamic);
  all_constants_ = scan.table(names, names.all());

  jit::Scope scope;
  scope.add_scalar("u");
  for (const std::string& name : names.all()) scope.add_scalar(name == "u" ? "" : name);
  jit::Functions functions(scope);
  for (const Draw& draw : draws_)
    formula_reader::naming(draw.name,
                           [&] { functions.add(draw.formula.value_or(jit::Formula())); });
  draw_program_ = functions.program(jit::Precision::f64);

  if (!parameters.has("dt")) {
    const double omega = std::abs(parameters.real("omega"));
    const bool is_driven = parameters.given("omega") && omega > 0;
    const double period = is_driven ? 2 * std::numbers::pi / omega : 0;
    const double steps = std::max(steps_per_period, std::ceil(period / longest_usual_dt));
    parameters.resolve("dt", is_driven ? period / steps : usual_dt);
  }
  dt = parameters.real("dt");

  // The report shows only the values that mattered.
  const std::set<std::string> scanned = scan.names();
  for (const auto& [name, value] : parameters.values()) {
    if (scanned.contains(name) || (!names.uses(name) && !understood.contains(name)))
      parameters.resolve(name, {});
  }
}

void Setup::double_dt() {
  const int64_t steps = ensemble.steps / 2;
  dt *= static_cast<double>(ensemble.steps) / static_cast<double>(steps);
  ensemble = {ensemble.members, ensemble.paths, steps, ensemble.warmup / 2, 1, ensemble.probe / 2};
}

Work Setup::work() const {
  const double steps = static_cast<double>(ensemble.count()) * static_cast<double>(ensemble.steps);
  return {steps, "steps/s", {{is_single() ? resource::fp32 : resource::fp64, step_flops * steps}}};
}

Array Setup::make_draws() const {
  Array draws({DType::f64, {std::ssize(draws_), ensemble.members, ensemble.paths}});
  jit::Evaluator<double> evaluator(draw_program_, 1);
  std::array<double, jit::block_size> uniform{};
  const std::size_t width = names.all().size();
  double* out = draws.values<double>().data();
  for (int which = 0; const Draw& draw : draws_) {
    const SplitMix random(SplitMix(seed).bits(which));
    for (int64_t member = 0; member < ensemble.members; ++member) {
      evaluator.bind(all_constants_.values<double>().subspan(member * width, width));
      for (int64_t first = 0; first < ensemble.paths; first += jit::block_size) {
        const auto count =
            static_cast<int>(std::min<int64_t>(jit::block_size, ensemble.paths - first));
        for (int i = 0; i < count; ++i)
          uniform[i] = (static_cast<double>(random.bits(first + i) >> 12) + 0.5) * 0x1p-52;
        evaluator.run(std::array<const double*, 1>{uniform.data()}, count);
        const double* values =
            draw.values ? &draw.values->values<double>()[first] : evaluator.result(which);
        if (!std::all_of(values, values + count,
                         [](double value) { return std::abs(value) < 1e30; }))
          throw InputError(
              fmt::format("{} is not finite for every path, or is past 1e30", draw.name));
        out = std::copy_n(values, count, out);
      }
    }
    ++which;
  }
  return draws;
}

Doubt doubt_length(const Setup& setup, const std::string& cause) {
  const sde::Ensemble& ensemble = setup.ensemble;
  Doubt doubt{cause + "; raise steps",
              "steps",
              {{"steps", fmt::to_string(lengthening * ensemble.steps)}},
              lengthening};
  if (!setup.given.contains("warmup"))
    doubt.remedy.push_back(
        {"warmup", fmt::to_string(std::max(ensemble.steps, lengthening * ensemble.warmup))});
  return doubt;
}

Doubt doubt_warmup(const Setup& setup, const std::string& cause) {
  const int64_t half = setup.ensemble.steps / 2;
  if (setup.given.contains("warmup")) return {cause + "; raise warmup", "warmup"};
  if (setup.given.contains("steps") && setup.ensemble.warmup < half)
    return {cause + "; raise warmup", "warmup", {{"warmup", fmt::to_string(half)}}};
  return doubt_length(setup, cause);
}

Doubt doubt_dt(const Setup& setup, const std::string& cause, int64_t factor) {
  return {cause + "; lower dt, and raise steps to match",
          "dt",
          {{"dt", fmt::to_string(setup.dt / static_cast<double>(factor))},
           {"steps", fmt::to_string(factor * setup.ensemble.steps)},
           {"warmup", fmt::to_string(factor * setup.ensemble.warmup)}},
          static_cast<double>(factor)};
}

bool is_biased(const Setup& setup, const Estimate& fine, const Estimate& coarse, double size) {
  return std::abs(fine.value - coarse.value) > noticed_bias * size &&
         differ(fine, coarse, runs_per_false_doubt * static_cast<double>(setup.ensemble.members));
}

void test_known(StatisticalTests& tests, const Setup& setup, const Arrays& known,
                const std::string& name, const Estimate& got) {
  if (!known.contains(name)) return;
  tests.means({"the known " + name, Against::oracle, setup.margin}, got,
              {known.at(name).at(0).real(), known.at("bias").at(0).real()});
}

}  // namespace reprise::harness::sde_adapter
