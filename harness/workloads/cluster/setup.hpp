// One case of Swendsen-Wang: its parameters and its arrays.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/core/workload/workload.hpp"
#include "reference/cluster/model.hpp"

namespace reprise::harness::cluster_adapter {

// With fewer sweeps, nobody expects a chain to have forgotten its start.
inline constexpr std::int64_t sweeps_to_equilibrium = 100;

std::vector<Parameter> parameters();

struct Setup {
  // Throws InputError.
  Setup(Parameters& parameters, std::uint64_t seed);

  std::int64_t chains() const { return std::ssize(betas) * runs; }
  std::int64_t steps() const { return warmup + sweeps; }

  Specs input_specs() const;
  Specs output_specs() const;
  Arrays make_inputs() const;
  cluster::Ensemble ensemble(const Views& inputs) const;

  lattice::Lattice lattice;
  cluster::Model model;
  std::vector<double> betas;
  int runs;
  std::int64_t sweeps;
  std::int64_t warmup;
  std::optional<double> margin;
  std::uint64_t seed;
  bool starts_disordered = false;
};

// As reference::swendsen_wang, with the ensemble bound.
using Sweeps = std::function<void(std::uint8_t* spins, std::int64_t first, std::int64_t count,
                                  cluster::Tally* tallies)>;

// Defined only in a build with CUDA.
Sweeps gpu_sweeps(const cluster::Ensemble& ensemble, const std::string& implementation,
                  const Bindings& bindings);

Verdict judge_sweeps(const Setup& setup, const Evidence& evidence);
using SweepsVariant = std::function<std::unique_ptr<Problem>(const Setup& setup)>;
Review review_sweeps(const Setup& setup, const Specimen& specimen, const SweepsVariant& problem_of);

}  // namespace reprise::harness::cluster_adapter
