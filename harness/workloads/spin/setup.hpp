// One case of spin: its parameters and its arrays.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/jit/sweep.hpp"
#include "reference/spin/waveform.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::harness::spin_adapter {

using spin::Complex;

inline constexpr Input<Complex> start{"start", "The state at start_time"};
inline constexpr Input<double> constants{
    "constants", "(members, names): the formulas' numbers, in the order of first use"};
inline constexpr Input<spin::Piece, double> pieces{
    "pieces", "With waveforms, rows of a start time and a cubic's four terms"};
inline constexpr Input<spin::Noise, double> noises{
    "noises", "(members, noises, 2): each one's size and correlation time"};
inline constexpr Output<Complex> final_state{"final_state",
                                             "After exactly `duration`. A sweep adds a first axis "
                                             "to the states, and noise one of realisations"};
inline constexpr Output<Complex> states{"states", "At the start and after each output_step"};
inline constexpr Output<Complex> propagators{"propagators",
                                             "From each of those states to the next"};
inline constexpr Output<spin::Moments, double> final_moments{
    "final_moments", "Under noise: the projections' means and variances in each batch of 128"};
inline constexpr Output<spin::Moments, double> moments{"moments", "The same at each time"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  static constexpr ParameterRange positive{1e-100, 1e100};

  std::string size = choice(&size, "spin", {"1", "0.5", "1/2"}, "The size of the spin");
  std::string wx = coefficient(&wx, "wx", "Jx");
  std::string wy = coefficient(&wy, "wy", "Jy");
  std::string wz = coefficient(&wz, "wz", "Jz");
  std::string wq = coefficient(&wq, "wq", "Q");
  std::string wu1 = coefficient(&wu1, "wu1", "U1");
  std::string wu2 = coefficient(&wu2, "wu2", "U2");
  std::string wv1 = coefficient(&wv1, "wv1", "V1");
  std::string wv2 = coefficient(&wv2, "wv2", "V2");
  std::string free_name = text(&free_name, any_name, unset,
                               "Each other name in the formulas: a number, a waveform's file, or a "
                               "noise: white(S), ou(SIGMA, TAU) or telegraph(SIGMA, TAU)");
  std::string channels = file(&channels, "channels",
                              "A table of times, and waveforms under the names of coefficients or "
                              "of the formulas' other names");
  std::int64_t realisations =
      number(&realisations, "ensemble", unset, {2, 1 << 30},
             "The noises' realisations, for each member of a sweep. Unset: 1024");
  bool benchmark = flag(&benchmark, "benchmark", unset,
                        "Whether wx and wz are the paper's. Unset: if no coefficient is set");
  std::string sweep_text =
      text(&sweep_text, "sweep", unset, formula_reader::Sweep::help, {.is_list = true});
  std::string state =
      text(&state, "state", unset, "The amplitudes at the start, from m = +j down. Unset: m = +j",
           {.is_list = true});
  double start_time = number(&start_time, "start_time", "0", {-1e100, 1e100}, "In seconds");
  double duration = number(&duration, "duration", "1e-3", positive, "In seconds");
  std::optional<double> step =
      number(&step, "step", unset, positive,
             "The longest fine step. Unset: duration / 10000, or less to follow a "
             "waveform or reach the tolerance");
  std::optional<double> output_step = number(&output_step, "output_step", unset, positive,
                                             "The longest time between states. Unset: 5 steps, or "
                                             "for 2^20 states, or under noise for up to 200");
  std::string kept =
      choice(&kept, "keep", {"final", "means", "states", "all"},
             "`means` are an ensemble's at each time, and `all` adds the propagators to the "
             "states. Unset: all, under noise means, or in a sweep final",
             {.usual = unset});
  spin::Method method = choice(
      &method, "method",
      {{"cf4", spin::Method::cf4}, {"euler", spin::Method::euler}, {"heun", spin::Method::heun}},
      "Of order 4, 2 and 2");
  bool is_rotating = choice(&is_rotating, "frame", {{"rotating", true}, {"lab", false}},
                            "To integrate in. Results are in the lab's");
  std::string exponential = choice(&exponential, "exponential", {"auto", "analytic", "lie-trotter"},
                                   "`auto` is the quickest, or for the paper's design the paper's");
  spin::Interpolation interpolation = choice(&interpolation, "interpolation",
                                             {{"linear", spin::Interpolation::linear},
                                              {"hold", spin::Interpolation::hold},
                                              {"cubic", spin::Interpolation::cubic}},
                                             "Between a waveform's samples");
  bool holds_ends = choice(&holds_ends, "outside", {{"zero", false}, {"hold", true}},
                           "A waveform before and after its samples");
  double sample_step =
      number(&sample_step, "sample_step", unset, positive,
             "Between the samples of a waveform that has no times, from start_time");
  std::optional<double> tolerance =
      number(&tolerance, "tolerance", unset, {1e-16, 1},
             "The largest step_error that passes, and a port's limit");

  auto coefficients() const { return std::array{&wx, &wy, &wz, &wq, &wu1, &wu2, &wv1, &wv2}; }

 private:
  std::string coefficient(std::string* member, const char* name, const std::string& factor) {
    return text(member, name, unset,
                "The coefficient of " + factor +
                    ", in rad/s: a formula in t, a waveform's file or a noise. Unset: 0");
  }
};

struct Setup : Params {
  // Throws InputError.
  explicit Setup(const Request& request);
  // Making the inputs also finds the model's edges.
  void declare(Problem& problem);

  // Unless `exponential` is set, the paper's implementations use the paper's.
  spin::Model model_for(bool is_papers) const;
  // The sweep's members, or under noise their batches.
  std::int64_t units() const { return sweep.members() * model.ensemble.batches(); }
  std::int64_t runs() const { return sweep.members() * model.ensemble.realisations; }
  // These units' parts of an output.
  Array part_of(const Array& array, const Units& part) const;
  // spin::mean_projections, from either output of moments.
  std::vector<Estimate> means_of(std::span<const spin::Moments> all, const Units& batches) const;

  formula_reader::Sweep sweep{*this, sweep_text};
  spin::Model model;
  std::vector<std::string> noise_names;
  bool has_all_edges = true;
  bool edges_follow_noise = false;

 private:
  void read_field();
  void plan_ensemble();
  void plan_steps();
  Array read_start() const;
  void declare_states(Problem& problem) const;
  void declare_moments(Problem& problem) const;

  Arrays inputs_;
};

inline spin::Inputs inputs_of(const auto& holder) {
  return {start(holder).data(), constants(holder).data(), pieces(holder).data(),
          noises(holder).data()};
}
inline spin::Outputs outputs_of(const Bindings& bindings) {
  return {final_state(bindings).data(), states(bindings).data(), propagators(bindings).data(),
          final_moments(bindings).data(), moments(bindings).data()};
}

std::vector<std::int64_t> members_of(const Units& units);

// The pieces of the waveform in this .npy or text file. Throws InputError.
std::vector<spin::Piece> read_waveform(const std::string& path, bool is_coefficient,
                                       const Params& params);

using Waveforms = std::map<std::string, std::vector<spin::Piece>>;
// The file may lack a coefficient's column, and its unit is converted. A name's must be there.
enum class Channel { coefficient, name };
// Those of the file `channels`. Throws InputError.
Waveforms read_channels(const std::map<std::string, Channel>& wanted, const Params& params);

Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs);
void declare_checks(const Setup& setup, Problem& problem);
Review review_step(const Setup& setup, const Specimen& specimen);

}  // namespace reprise::harness::spin_adapter
