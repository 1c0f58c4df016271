// What the models of sde share: their parameters, and the plan of a run.
#pragma once

#include "harness/core/agreement/statistical.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/jit/sweep.hpp"
#include "reference/sde/model.hpp"

namespace reprise::harness::sde_adapter {

using lattice_adapter::csv_line;
using lattice_adapter::observed;

inline constexpr double max_paths = 0x1p32;

inline constexpr Input<> starts{
    "start",
    "(variables + 1, points, paths); the last is the drive's phase. Or the "
    "oscillators' phases"};
inline constexpr Input<double> constants{
    "constants",
    "(points, names): omega and the formulas' numbers by first use, then any factor of the "
    "correlations; or K and D"};
inline constexpr Output<double> estimate{
    "estimate",
    "For each point of a scan, the drift; with stop_when, passage_time; for kuramoto, the order"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  static constexpr double large = 1e30;

  struct Variable {
    std::string name;
    std::string drift;
    std::string noise;
    std::string start;
  };

  std::string model =
      choice(&model, "model", {"junction", "overdamped", "ou", "kuramoto", "formula"},
             "`ou` is Ornstein and Uhlenbeck's process, and `formula` your own");
  double force = number(&force, "force", "0.5", {-large, large}, "f, the junction's bias current");
  double noise = number(&noise, "noise", "0.5", {0, large}, "D");
  double gamma = number(&gamma, "gamma", "0.9", {0, large}, "The junction's damping");
  double amplitude =
      number(&amplitude, "amplitude", "0", {-large, large}, "Of the junction's drive");
  double omega =
      number(&omega, "omega", "1", {-large, large}, "Of the drive, cos(omega t + phase)");
  bool has_unit_period = choice(&has_unit_period, "potential", {{"2pi", false}, {"unit", true}},
                                "Its period: the force is -sin x, or -2 pi cos(2 pi x)");
  double stiffness = number(&stiffness, "stiffness", "1", {-large, large}, "k, of `ou`");
  double coupling = number(&coupling, "coupling", "2", {-large, large}, "K, of `kuramoto`");
  std::string frequency =
      text(&frequency, "frequency", unset, "Of the oscillators, as x0 is. Unset: 0");
  Variable x = variable(&x, "x");
  Variable v = variable(&v, "v");
  Variable y = variable(&y, "y");
  Variable z = variable(&z, "z");
  std::string phase = text(&phase, "phase", unset,
                           "Of the drive, as x0 is. Unset: 2*pi*u, or 0 for `unit` and `formula`");
  std::string period =
      text(&period, "period", unset,
           "Of a formula in x, such as 2*pi. x is then wrapped, and FP32 sines are fast ones");
  bool is_stratonovich =
      choice(&is_stratonovich, "convention", {{"ito", false}, {"stratonovich", true}},
             "Of noise that depends on the state. Unset: ito", {.usual = unset});
  std::string correlation =
      text(&correlation, "correlation", unset,
           "Of the noises of `formula`: one for all pairs; pairs, such as xv=-0.7,xy=rho; or the "
           "matrix, such as 1,-0.7;-0.7,1. Unset: none",
           {.is_list = true});
  std::string stop_when =
      text(&stop_when, "stop_when", unset,
           "Such as x > 1. A path stops when it first holds, and that time is the result");
  std::string free_name =
      text(&free_name, any_name, unset, "Each other name in the formulas: a number");
  std::string scan_text =
      text(&scan_text, "scan", unset, formula_reader::Sweep::help, {.is_list = true});
  std::int64_t paths =
      number(&paths, "paths", "4096", {1, max_paths}, "Or oscillators, at each point of a scan");
  double dt = number(&dt, "dt", unset, {1e-30, large},
                     "Unset: 0.01, or with a drive a hundredth of its period, up to 0.125; or "
                     "less if that shows a bias");
  std::int64_t steps = number(&steps, "steps", "2000", {1, 1e10},
                              "In all. Unset: more, until the means are stationary");
  std::int64_t warmup =
      number(&warmup, "warmup", unset, {0, 1e10},
             "Steps left out of the means. Unset: a tenth, or for `kuramoto` half; or more");
  std::int64_t frames = number(&frames, "frames", "10", {1, 100000},
                               "Times at which moments or a histogram are taken");
  int bins =
      number(&bins, "bins", "64", {1, 4096},
             "Of the histogram of `kuramoto`. If it is set, other models save histograms too");
  std::int64_t sample_paths = number(&sample_paths, "sample_paths", unset, {0, 1e7},
                                     "So many of each point's paths are saved: in each frame, or "
                                     "unless frames is set, at 1001 times");
  sde::Method method =
      choice(&method, "method",
             {{"srk2", sde::Method::srk2},
              {"euler", sde::Method::euler},
              {"milstein", sde::Method::milstein}},
             "Unset: srk2, or milstein if the noise depends on the state", {.usual = unset});
  DType dtype =
      choice(&dtype, "dtype", {{"f32", DType::f32}, {"f64", DType::f64}}, "Of the arithmetic");
  sde::Generator generator =
      choice(&generator, "generator",
             {{"philox", sde::Generator::philox}, {"xorshift", sde::Generator::xorshift}},
             "The second is the paper's");
  lattice_adapter::Margin margin{request()};

 private:
  Variable variable(Variable* own, const std::string& name) {
    return {
        name,
        text(&own->drift, ("drift_" + name).c_str(), unset,
             "For `formula`: in x, v, y, z, t and drive"),
        text(&own->noise, ("noise_" + name).c_str(), unset, "For `formula`: the factor of its dW"),
        text(&own->start, (name + "0").c_str(), unset,
             "The start: a formula in u, which is uniform on (0, 1), or a .npy "
             "file. Unset: the model's")};
  }
};

// Everything here throws InputError.
struct Setup : Params {
  explicit Setup(const Request& request);

  bool is_single() const { return dtype == DType::f32; }
  // Neither is set, so dt may be lowered.
  bool is_dt_free() const { return !given(dt) && !given(steps); }
  // The same stretch of time in half as many steps.
  void double_dt();

  // The remedies for a run that has not settled, and for one whose dt is too long.
  Doubt doubt_length(const std::string& cause) const;
  Doubt doubt_warmup(const std::string& cause) const;
  Doubt doubt_dt(const std::string& cause, std::int64_t factor = 2) const;
  // Against an entry of answers.json, whose `bias` is that of the case's dt and length.
  void test_known(StatisticalTests& tests, const Arrays& known, const std::string& name,
                  const Estimate& got) const;

  formula_reader::Sweep scan{*this, scan_text};
  sde::Ensemble ensemble;
  Array table{{}};  // The input `constants`.

 protected:
  // Of a parameter that is a formula in `u`, a uniform number; or `usual` if it is unset. It may
  // also be a .npy file with a value for each path.
  void add_draw(std::string& member, const std::string& usual);
  void add_zero_draw() { draws_.push_back({"", jit::parse("0")}); }
  // After all formulas are read: `dynamic` are the names that the equations use, in their order.
  void fix_constants(const std::vector<std::string>& dynamic);
  // (draws, members, paths)
  Array make_draws() const;
  // `result` is a member's, from the inputs and the outputs.
  void declare_shared(
      Problem& problem,
      std::function<double(const Arrays&, const Arrays&, std::int64_t)> result) const;

  formula_reader::Names names_{by_name(), scan.names()};
  // The parameters that this model has read. Any other that was given is refused.
  std::set<std::string> understood_{"model",  "scan",   "paths", "dt",        "steps", "warmup",
                                    "frames", "method", "dtype", "generator", "margin"};

 private:
  struct Draw {
    std::string name;
    jit::Formula formula;
    std::optional<Array> values;
  };
  std::vector<Draw> draws_;
  jit::Program draw_program_;
  Array all_constants_{{}};
};

}  // namespace reprise::harness::sde_adapter
