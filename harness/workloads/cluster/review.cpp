// Whether the chains have reached equilibrium, and stayed there long enough for sound errors.
#include <fmt/format.h>

#include <cmath>

#include "harness/workloads/cluster/setup.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

constexpr std::int64_t lengthening = 4;
constexpr double runs_per_false_doubt = 1e4;
constexpr double times_to_forget = 10;  // Autocorrelation times.
// The least gap between two phases' energies, for one site, that counts.
constexpr double least_latent_heat = 0.01;

std::optional<Doubt> doubt_phase(const Setup& setup, const Specimen& specimen) {
  const auto is_suspect =
      std::bind_front(cluster::may_have_two_phases, setup.model, setup.lattice.dimensions);
  if (setup.steps() < sweeps_to_equilibrium || std::ranges::none_of(setup.betas, is_suspect))
    return std::nullopt;
  Setup disordered = setup;
  disordered.starts_disordered = true;
  disordered.seed = ~setup.seed;
  const std::optional<Arrays> outputs = specimen.rerun(disordered, 1);
  if (!outputs)
    return Doubt{
        "the transition is of first order, and a second run from disorder could not be made"};
  for (std::size_t i = 0; i < setup.betas.size(); ++i) {
    if (!is_suspect(setup.betas[i])) continue;
    const auto energy_in = [&](const Arrays& run) {
      Estimate energy = setup.series(run, i).averages().front();
      if (std::isnan(energy.error)) energy.error = 0;
      return energy;
    };
    const Estimate ours = energy_in(specimen.outputs);
    const Estimate theirs = energy_in(*outputs);
    if (std::abs(ours.value - theirs.value) > least_latent_heat &&
        differ(ours, theirs, runs_per_false_doubt * static_cast<double>(setup.betas.size()))) {
      return Doubt{
          fmt::format("at beta {:.6g} the chains stay in one phase of a first-order transition: "
                      "the energy is {:.4g} from "
                      "an ordered start, and {:.4g} from a disordered one; raise warmup and "
                      "sweeps, lower dims, or move beta",
                      setup.betas[i], ours.value, theirs.value)};
    }
  }
  return std::nullopt;
}

}  // namespace

Review review_sweeps(const Setup& setup, const Specimen& specimen) {
  Review review;
  if (const auto doubt = doubt_phase(setup, specimen)) review.doubts.push_back(*doubt);
  const double tries = runs_per_false_doubt * static_cast<double>(setup.betas.size());
  bool is_rough = false;
  bool is_early = false;
  for (std::size_t i = 0; i < setup.betas.size(); ++i) {
    const cluster::Series series = setup.series(specimen.outputs, i);
    is_rough |= !series.has_independent_blocks() ||
                (setup.correlations &&
                 !setup.axis_series(specimen.outputs, i, series).has_independent_blocks());
    is_early |= series.is_drifting(tries) ||
                series.autocorrelation_time() * times_to_forget > static_cast<double>(setup.warmup);
  }
  if (is_rough) {
    review.doubts.push_back(
        {"the error bars are rough: the sweeps span too few autocorrelation times; raise sweeps",
         "sweeps",
         {{"sweeps", fmt::to_string(lengthening * setup.sweeps)}},
         lengthening});
  }
  if (is_early) {
    const std::int64_t warmup = lengthening * setup.warmup;
    review.doubts.push_back(
        {"the chains have not forgotten their start; raise warmup",
         "warmup",
         {{"warmup", fmt::to_string(warmup)}},
         static_cast<double>(warmup + setup.sweeps) / static_cast<double>(setup.steps())});
  }
  return review;
}

}  // namespace reprise::harness::cluster_adapter
