// One case of multicanonical sampling.
#pragma once

#include <memory>
#include <optional>

#include "harness/core/workload/workload.hpp"
#include "reference/muca/sampling.hpp"

namespace reprise::harness::muca_adapter {

struct Setup {
  muca::Settings settings;
  double beta = 0;  // Of the observables.
  std::optional<double> margin;
};

Verdict judge_sampling(const Setup& setup, const Evidence& evidence);

// Defined only in a build with CUDA.
std::unique_ptr<muca::Walkers> gpu_walkers(const muca::Settings& settings, bool papers_design,
                                           const Bindings& bindings);

std::unique_ptr<Runner> make_sampler(const muca::Settings& settings,
                                     const Implementation& implementation,
                                     const Bindings& bindings);

}  // namespace reprise::harness::muca_adapter
