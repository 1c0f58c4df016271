// The models whose paths are independent: all but Kuramoto's.
#pragma once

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

  sde::System system;
  std::vector<std::string> variables;

 private:
  void set_model();
  Problem::Files files(const Arrays& inputs, const Arrays& outputs) const;
};

void declare_checks(const Paths& setup, Problem& problem);
Review review_paths(const Paths& setup, const Specimen& specimen);

}  // namespace reprise::harness::sde_adapter
