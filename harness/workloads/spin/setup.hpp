// One case of spin.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/jit/sweep.hpp"
#include "reference/spin/model.hpp"

namespace reprise::harness::spin_adapter {

inline const std::vector<std::string> coefficient_names{"wx",  "wy",  "wz",  "wq",
                                                        "wu1", "wu2", "wv1", "wv2"};

std::vector<Parameter> parameters();

struct Setup {
  // Throws InputError.
  explicit Setup(Parameters& parameters);

  Specs input_specs() const;
  // Also finds the field's edges.
  Arrays make_inputs();
  Specs output_specs() const;
  // Unless `exponential` is set, the paper's implementations use the paper's.
  spin::Model model_for(const Implementation& implementation) const;

  formula_reader::Sweep sweep;
  spin::Model model;
  std::vector<spin::Complex> start;
  std::vector<spin::Piece> pieces;
  Array constants{{}};
  std::string exponential;
  std::string keep;
  std::optional<double> tolerance;
  bool is_step_given = false;
  bool is_output_step_given = false;
  bool has_all_edges = true;

 private:
  void read_field(Parameters& parameters);
  void read_start(const Parameters& parameters);
  void plan_steps(Parameters& parameters);
};

spin::Inputs inputs_of(const Views& inputs);
spin::Outputs outputs_of(const Views& outputs);

// The pieces of the waveform in this .npy or text file. Throws InputError.
std::vector<spin::Piece> read_waveform(const std::string& path, bool is_coefficient,
                                       const Parameters& parameters);

// The largest error of these members' final states, by those of a run at half the step.
double step_error_of(const spin::Model& model, const Array& coarse, const Array& fine,
                     const Units& members);

using SpinVariant = std::function<std::unique_ptr<Problem>(const Setup& setup)>;
Review review_step(const Setup& setup, const Specimen& specimen, const SpinVariant& problem_of);

class Judge {
 public:
  explicit Judge(const Setup& setup) : setup_(setup) {}

  Verdict ours(const Evidence& evidence);
  Verdict port(const Evidence& evidence, double roundoff);

 private:
  void study(const Evidence& evidence);
  double error_of_a_port(const Evidence& evidence) const;
  double rounding_limit(double roundoff) const;
  void observe(const Array& final_state, Verdict& verdict) const;

  const Setup& setup_;
  // Of the members that are judged, from the reference's run.
  double action_ = 0;
  double cubes_ = 0;
  std::int64_t strides_ = 0;
  std::optional<double> port_error_;
  bool is_studied_ = false;
};

// <Jx>, <Jy> and <Jz>.
std::array<double, 3> projections_of(std::span<const spin::Complex> state);
std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& outputs);

std::unique_ptr<Runner> set_up_gpu(const Setup& setup, const Implementation& implementation,
                                   const Bindings& bindings);
double gpu_working_bytes(const Setup& setup, const Implementation& implementation);

}  // namespace reprise::harness::spin_adapter
