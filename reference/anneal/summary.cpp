#include "reference/anneal/summary.hpp"

#include <algorithm>
#include <cmath>

#include "reference/lattice/exact.hpp"

namespace reprise::anneal {
namespace {

// With a larger error in one run's ln Z, most runs miss the states that matter, and cannot tell.
constexpr double max_ln_z_error = 0.3;
// The energy of one flipped spin. At low temperature all fluctuation is such rare events.
constexpr double excitation = 8;

std::vector<Estimate> column(const std::vector<Estimates>& runs, Estimate Estimates::* member) {
  std::vector<Estimate> values(runs.size());
  std::ranges::transform(runs, values.begin(), member);
  return values;
}

}  // namespace

LeastErrors::LeastErrors(const History& history) {
  const lattice::Lattice lattice = history.settings.lattice();
  const auto sites = static_cast<double>(lattice.sites());
  const double samples = static_cast<double>(history.settings.replicas) * history.settings.runs;
  const auto exact = [&](double beta) { return lattice::exact_ln_z(lattice, beta); };
  const Table& table = history.tables.front();
  for (std::size_t step = 1; step < table.size(); ++step) {
    const double from = table[step - 1].beta;
    const double to = table[step].beta;
    ln_z += std::expm1(sites * (exact(2 * to - from) - 2 * exact(to) + exact(from)));
  }
  steps_are_short =
      ln_z <= max_ln_z_error * max_ln_z_error * static_cast<double>(history.settings.replicas);
  ln_z = std::sqrt(std::max(ln_z, 0.0) / samples) / sites;
  const double beta = history.settings.beta;
  const double heat = lattice::exact_ising(lattice, beta).specific_heat + 1e-14;  // Its rounding.
  energy = std::sqrt(heat / (sites * samples)) / beta;
  specific_heat = std::sqrt(heat * (2 * heat + std::pow(beta * excitation, 2) / sites) / samples);
}

bool is_in_equilibrium(const History& history, const LeastErrors& least) {
  bool is_so = least.steps_are_short;
  for (int run = 0; is_so && run < history.settings.runs; ++run)
    is_so = history.effective_blocks(run) >= least_blocks;
  return is_so;
}

Summary::Summary(const History& history, const LeastErrors& least_errors)
    : least(least_errors),
      last(weighted_average(history.settings, history.tables).back()),
      in_equilibrium(is_in_equilibrium(history, least)) {
  for (int run = 0; run < history.settings.runs; ++run) {
    runs.push_back(history.estimates(run));
    const auto counts = history.histogram(run, history.last_step());
    histograms.emplace_back(counts.begin(), counts.end());
  }
  const std::vector<double> weights =
      run_weights(history.settings, history.tables, history.last_step());
  const auto combine = [&](Estimate Estimates::* member, double value) {
    Estimate sum = weighted_sum(column(runs, member), weights);
    sum.value = value;
    if (!in_equilibrium) sum.error = NAN;
    return sum;
  };

  all = {combine(&Estimates::ln_z, -last.beta_f), combine(&Estimates::energy, last.energy),
         combine(&Estimates::specific_heat, last.specific_heat)};
  history.trace_founders(0, [&](std::int64_t step, std::span<const std::int32_t> founders) {
    if (step == history.last_step()) families = families_of(founders);
  });
}

Estimate Summary::variance_between_runs() const {
  std::vector<double> values;
  values.reserve(runs.size());
  for (const Estimates& run : runs) values.push_back(run.ln_z.value);
  return variance_of(values);
}

Estimate Summary::claimed_variance() const {
  const Estimate sum = weighted_sum(column(runs, &Estimates::ln_z), std::vector(runs.size(), 1.0));
  return {sum.error * sum.error / static_cast<double>(runs.size()), 0, sum.freedom};
}

}  // namespace reprise::anneal
