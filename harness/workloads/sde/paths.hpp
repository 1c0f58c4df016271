// The models whose paths are independent: all but Kuramoto's.
#pragma once

#include "harness/workloads/sde/correlation.hpp"
#include "harness/workloads/sde/setup.hpp"
#include "reference/sde/sample.hpp"

namespace reprise::harness::sde_adapter {

inline constexpr Output<double> last{"final", "(variables, [points,] paths), not wrapped"};
inline constexpr Output<double> early{"early", "The same after 8 steps"};
inline constexpr Output<double> settled{"settled", "The first variable after the warm-up"};
inline constexpr Output<double> probed{"probed",
                                       "The same, about an eighth of the measured steps later"};
inline constexpr Output<double> moments{
    "moments", "([points,] frames + 1, variables, 2): means and variances. Also moments.csv"};

inline sde::Inputs inputs_of(const auto& holder) {
  return {starts.as<double>(holder).data(), constants(holder).data()};
}
inline sde::Outputs outputs_of(const auto& holder) {
  return {early(holder).data(), settled(holder).data(), last(holder).data(), moments(holder).data(),
          probed(holder).data()};
}
std::vector<std::int64_t> paths_of(const Units& units);

struct Paths : Setup {
  explicit Paths(const Request& request);
  void declare(Problem& problem) const;

  sde::Sample sample(const Arrays& inputs, const Arrays& outputs,
                     const Units& units = Units(0)) const {
    return {system, ensemble, inputs_of(inputs), outputs_of(outputs), paths_of(units)};
  }
  // Unless steps is set, the error of the diffusion includes its bias.
  sde::Transport transport(const sde::Sample& member) const;
  // A member's drift and diffusion; or with stop_when, what its passage times give.
  std::vector<std::pair<std::string, Estimate>> results(const sde::Sample& member) const;
  // The system at this step, with any stop_when.
  sde::System system_at(double step) const;
  // Its frames are the times of the sample paths.
  sde::Ensemble sampled_ensemble() const;
  int moving_variables() const { return system.variables - (system.has_clock ? 1 : 0); }

  sde::System system;
  sde::System unstopped;               // The same without stop_when. Any clock stands still.
  std::vector<std::string> variables;  // With any clock.

 private:
  void set_model();
  void set_period();
  void set_correlated(const NoiseCorrelation& correlations);
  void check_saved_sizes() const;

  jit::Scope scope_;
  jit::Formula condition_;
};

Problem::Files files_of_paths(const Paths& setup, const Arrays& inputs, const Arrays& outputs);
void declare_checks(const Paths& setup, Problem& problem);
Review review_paths(const Paths& setup, const Specimen& specimen);

}  // namespace reprise::harness::sde_adapter
