// What the models of sde share: their parameters, and the plan of a run.
#pragma once

#include "harness/core/agreement/statistical.hpp"
#include "harness/core/workload/workload.hpp"
#include "harness/workloads/jit/sweep.hpp"
#include "reference/sde/model.hpp"

namespace reprise::harness::sde_adapter {

inline const std::vector<std::string> variable_names{"x", "v", "y", "z"};

std::vector<Parameter> parameters();

// Everything here throws InputError.
struct Setup {
  Setup(Parameters& parameters, std::uint64_t seed);

  // Of a parameter that is a formula in `u`, a uniform number; or `usual` if it is unset. It may
  // also be a .npy file with a value for each path.
  void add_draw(Parameters& parameters, const std::string& name, const std::string& usual);
  // After all formulas are read: `dynamic` are the names that the equations use, in their order.
  void fix_constants(Parameters& parameters, const std::vector<std::string>& dynamic);
  // (draws, members, paths). Every member has the same uniform numbers.
  Array make_draws() const;

  // The same stretch of time in half as many steps.
  void double_dt();

  Work work() const;
  bool is_single() const { return dtype == DType::f32; }
  double measured_time() const {
    return static_cast<double>(ensemble.steps - ensemble.warmup) * dt;
  }

  std::string model;
  formula_reader::Sweep scan;
  formula_reader::Names names;
  sde::Ensemble ensemble;
  DType dtype;
  double dt = 0;
  std::uint64_t seed;
  std::optional<double> margin;
  Array constants{{}};          // (members, dynamic names)
  std::set<std::string> given;  // Of dt, steps and warmup, those that the user set.
  // The parameters that this model has read. Any other that was given is refused.
  std::set<std::string> understood;

 private:
  struct Draw {
    std::string name;
    std::optional<jit::Formula> formula;
    std::optional<Array> values;
  };
  std::vector<Draw> draws_;
  jit::Program draw_program_;
  Array all_constants_{{}};
};

// The remedies for a run that has not settled, and for one whose dt is too long.
Doubt doubt_length(const Setup& setup, const std::string& cause);
Doubt doubt_warmup(const Setup& setup, const std::string& cause);
Doubt doubt_dt(const Setup& setup, const std::string& cause, std::int64_t factor = 2);
// Whether the run at twice the step shows a bias that matters, in a result of this size.
bool is_biased(const Setup& setup, const Estimate& fine, const Estimate& coarse, double size);

// Against an entry of answers.json, whose `bias` is that of the case's dt and length.
void test_known(StatisticalTests& tests, const Setup& setup, const Arrays& known,
                const std::string& name, const Estimate& got);

std::unique_ptr<Problem> prepare_paths(Parameters& parameters, std::uint64_t seed);
std::unique_ptr<Problem> prepare_kuramoto(Parameters& parameters, std::uint64_t seed);

}  // namespace reprise::harness::sde_adapter
