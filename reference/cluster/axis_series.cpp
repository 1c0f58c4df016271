#include "reference/cluster/axis_series.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace reprise::cluster {
namespace {

// |M(k)|^2 / N^2. For Potts, the colours' symmetry gives it the mean of m^2's own modes.
double power_of(const AxisTally& tally, double sites) {
  double sum = 0;
  for (const std::int64_t part : tally.mode) {
    const double share = static_cast<double>(part) / (sites * mode_factor_one * mode_factor_one);
    sum += share * share;
  }
  return sum;
}

// The free energy's second derivative by a twist of each bond, for one site:
// (sum cos - beta (sum sin)^2) / N.
double stiffness_of(const AxisTally& tally, double sites, double beta) {
  const double current = static_cast<double>(tally.sine) / fixed_point_one;
  return (static_cast<double>(tally.cosine) / fixed_point_one - beta * current * current) / sites;
}

// Noise can take a short length's square below 0, where the root has no slope. So the error is the
// farther that the root moves as the square does by its own.
Estimate root_of(const Estimate& square) {
  if (!std::isfinite(square.value)) return {NAN, NAN};
  const double value = std::max(square.value, 0.0);
  const double root = std::sqrt(value);
  return {root,
          std::max(std::sqrt(value + square.error) - root,
                   root - std::sqrt(std::max(value - square.error, 0.0))),
          square.freedom};
}

}  // namespace

AxisSeries::AxisSeries(View<const AxisTally, 3> tallies, const Series& series,
                       const Ensemble& ensemble, int temperature) {
  const int dimensions = ensemble.lattice.dimensions;
  const std::int64_t sweeps = std::ssize(series.energies_.front());
  tallies.require("tallies", {sweeps, ensemble.chains(), dimensions});
  const bool is_clock = ensemble.model.kind == Kind::clock;
  const std::array sides = sides_of(ensemble.lattice);
  std::map<int, std::vector<int>> axes_by_side;
  for (int axis = 0; axis < dimensions; ++axis) axes_by_side[sides[axis]].push_back(axis);

  std::map<int, std::array<Estimate, 2>> by_side;
  for (const auto& [side, axes] : axes_by_side) {
    if (side == 1) continue;
    Rows powers(ensemble.runs, std::vector<double>(sweeps));
    Rows stiffnesses = powers;
    const auto count = static_cast<double>(axes.size());
    for (std::int64_t sweep = 0; sweep < sweeps; ++sweep) {
      for (int run = 0; run < ensemble.runs; ++run) {
        const std::int64_t chain = std::int64_t{temperature} * ensemble.runs + run;
        for (const int axis : axes) {
          const AxisTally& tally = tallies[sweep][chain * dimensions + axis];
          powers[run][sweep] += power_of(tally, series.sites_) / count;
          stiffnesses[run][sweep] += stiffness_of(tally, series.sites_, series.beta_) / count;
        }
      }
    }
    std::vector<Correlation> correlations(series.correlations_.begin(), series.correlations_.end());
    correlations.push_back(correlation_of(powers));
    if (is_clock) correlations.push_back(correlation_of(stiffnesses));
    const Blocks blocks = Blocks::spanning(correlations, ensemble.runs, sweeps);
    independent_ &= blocks.are_independent;

    // xi^2 = (<m^2> / <|M(k)|^2 / N^2> - 1) / (2 sin(k / 2))^2, with k = 2 pi / L
    const double chord = 2 * std::sin(std::numbers::pi / side);
    const std::vector<Estimate> found =
        jackknife_of_means(std::array{blocks.means(series.squared_orders_), blocks.means(powers),
                                      blocks.means(stiffnesses)},
                           [&](std::span<const double> means) -> std::vector<double> {
                             return {(means[0] / means[1] - 1) / (chord * chord), means[2]};
                           });
    by_side[side] = {root_of(found[0]), found[1]};
    forget_zero_errors(by_side[side]);
  }

  const auto add = [&](const std::string& ending, int side) {
    if (side == 1) return;
    averages_.emplace_back("correlation_length" + ending, by_side[side][0]);
    if (is_clock) averages_.emplace_back("helicity_modulus" + ending, by_side[side][1]);
  };
  add("", std::ranges::max(sides));
  for (int axis = 0; axes_by_side.size() > 1 && axis < dimensions; ++axis)
    add({'_', "xyz"[axis]}, sides[axis]);
}

}  // namespace reprise::cluster
