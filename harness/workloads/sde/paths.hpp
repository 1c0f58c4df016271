// The models whose paths are independent: all but Kuramoto's.
#pragma once

#include "harness/workloads/sde/setup.hpp"

namespace reprise::harness::sde_adapter {

struct Paths : Setup {
  Paths(Parameters& parameters, std::uint64_t seed);

  Specs output_specs() const;

  sde::System system;
  std::vector<std::string> variables;
};

inline sde::Inputs inputs_of(const Views& inputs) {
  return {data_of<double>(inputs, "start"), data_of<double>(inputs, "constants")};
}

inline sde::Outputs outputs_of(const Views& outputs) {
  const auto data = [&](const char* name) { return data_of<double>(outputs, name); };
  return {data("early"), data("settled"), data("final"), data("moments"), data("probed")};
}

// These paths' values of one variable.
std::vector<double> pick(const Paths& setup, const Array& array, int variable,
                         std::span<const std::int64_t> paths);
std::vector<double> difference(std::vector<double> values, const std::vector<double>& others);
double root_mean_square(const std::vector<double>& values);

// Of the first variable, after the warm-up.
struct Transport {
  Estimate drift;
  Estimate diffusion;
  // Of `diffusion`, from the motion within a well or from inertia. 0 if it does not matter.
  double diffusion_bias = 0;
};

// Over these paths, which are counted among all members'.
Transport transport_of(const Paths& setup, const Arrays& outputs,
                       std::span<const std::int64_t> paths);
std::vector<std::int64_t> paths_of(const Units& units, std::int64_t first = 0);
Verdict judge_paths(const Paths& setup, const Evidence& evidence);

// Throws InputError unless the formulas have the period that the user gave.
void require_periodic(const Paths& setup, const Arrays& inputs);
// For paths that blew up: that dt is too long, if a shorter one keeps them finite.
std::vector<Doubt> try_shorter_steps(const Paths& setup, const Specimen& specimen);
// That dt is too long, or FP32 too short, for these paths.
std::vector<Doubt> try_steps(const Paths& setup, const Specimen& specimen);

using PathsVariant = std::function<std::unique_ptr<Problem>(const Paths& setup)>;
Review review_paths(const Paths& setup, const Specimen& specimen, const PathsVariant& problem_of);

std::unique_ptr<Runner> set_up_gpu(const Paths& setup, const Implementation& implementation,
                                   const Bindings& bindings);

}  // namespace reprise::harness::sde_adapter
