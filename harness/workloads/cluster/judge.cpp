#include <algorithm>

#include "harness/core/agreement/statistical.hpp"
#include "harness/workloads/cluster/setup.hpp"
#include "reference/cluster/equilibrium.hpp"
#include "reference/lattice/exact.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

using cluster::Kind;

// States times sites that the test of local equilibrium looks at.
constexpr std::int64_t equilibrium_budget = 30'000'000;
// The exact solution divides by beta^2, and is no more accurate than this.
constexpr double least_beta = 1e-3;
constexpr double exact_accuracy = 1e-9;
// The energy of one flipped spin. At low temperature all fluctuation is such rare events.
constexpr double excitation = 8;
constexpr double excitations_for_normality = 20;

class Oracles {
 public:
  Oracles(const Setup& setup, const Arrays& outputs, std::size_t temperature,
          StatisticalTests& tests)
      : series_(setup.series(outputs, temperature)),
        setup_(setup),
        beta_(setup.betas[temperature]),
        label_(setup.betas.size() > 1 ? fmt::format(" at beta {:.6g}", beta_) : ""),
        spins_(spins(outputs).subspan(temperature * setup.runs * setup.lattice.sites(),
                                      setup.runs * setup.lattice.sites())),
        tests_(tests) {}

  // The margin is for the energy where that is known, and otherwise for beta.
  void add_tests() {
    const bool settled = setup_.warmup >= sweeps_to_equilibrium && series_.has_independent_blocks();
    const bool solved =
        settled && setup_.lattice.dimensions == 2 && setup_.model.q == 2 && beta_ >= least_beta;
    if (solved) test_against_kaufman();
    if (settled) test_spread_of_runs();
    const Subject local{"local equilibrium" + label_, Against::oracle,
                        solved ? std::nullopt : setup_.margin.bias};
    if (setup_.steps() >= sweeps_to_equilibrium) {
      test_local_equilibrium(local);
    } else {
      tests_.too_short(local);
    }
  }

 private:
  // Sweeps are positively correlated, so no error is below that of independent samples. That
  // floor covers the runs in which a rare event has not happened yet.
  Estimate mean_with_floor(double centre, int power, double variance) const {
    std::vector<double> blocks;
    for (const auto& run : series_.block_moments(centre, power))
      blocks.insert(blocks.end(), run.begin(), run.end());
    Estimate mean = mean_of(blocks);
    mean.error = std::max({mean.error,
                           std::sqrt(variance / static_cast<double>(setup_.sweeps * setup_.runs)),
                           exact_accuracy / (power == 1 ? 1 : sites_)});
    return mean;
  }

  // Two-state Potts at beta is Ising at beta / 2, with the energy E / 2 - N.
  void test_against_kaufman() {
    const bool potts = setup_.model.kind == Kind::potts;
    const lattice::Thermodynamics exact =
        lattice::exact_ising(setup_.lattice, potts ? beta_ / 2 : beta_);
    const double energy = potts ? exact.energy / 2 - 1 : exact.energy;
    const double variance = exact.specific_heat / (beta_ * beta_ * sites_);
    tests_.means({"energy" + label_, Against::oracle, setup_.margin.bias},
                 mean_with_floor(0, 1, variance), {energy});
    const double of_squares = variance * (2 * variance + std::pow(excitation / sites_, 2));
    tests_.means({"variance of the energy" + label_}, mean_with_floor(energy, 2, of_squares),
                 {variance});
  }

  // The runs must differ from each other as much as each one's blocks do.
  void test_spread_of_runs() {
    const Rows blocks = series_.block_moments(0, 1);
    const auto per_run = static_cast<double>(blocks[0].size());
    if (setup_.runs < 2 || per_run < 2) return;
    std::vector<double> means;
    Estimate within{0, 0, setup_.runs * (per_run - 1)};
    for (const auto& run : blocks) {
      means.push_back(mean_of(run).value);
      within.value += variance_of(run).value / (per_run * setup_.runs);
    }
    const std::vector<Estimate> averages = series_.averages();
    const double independent_sweeps =
        static_cast<double>(setup_.sweeps) / per_run / (2 * series_.autocorrelation_time());
    const double events =
        independent_sweeps * averages[1].value * sites_ / std::pow(beta_ * excitation, 2);
    if (events >= excitations_for_normality)
      tests_.variances({"variance between runs" + label_}, variance_of(means), within);
  }

  void test_local_equilibrium(const Subject& subject) {
    const cluster::ExcessEnergy excess =
        cluster::excess_energy(setup_.model, setup_.lattice, beta_, spins_,
                               equilibrium_budget / setup_.model.q / std::ssize(setup_.betas));
    tests_.score(subject, {excess.sum, excess.variance, excess.largest_term,
                           -beta_ * excess.variance, "a relative error in beta"});
  }

  cluster::Series series_;
  const Setup& setup_;
  double beta_;
  double sites_ = static_cast<double>(setup_.lattice.sites());
  std::string label_;
  std::span<const std::uint8_t> spins_;
  StatisticalTests& tests_;
};

// Equal spins have the energy -D a site, and an order parameter of one.
Check check_start(const Setup& setup, const cluster::Tally& first) {
  return lattice_adapter::check_exact_values<double>(
      "energy and order at the start", Against::oracle,
      {cluster::energy_of(setup.model, setup.lattice, first),
       static_cast<float>(cluster::squared_order_of(setup.model, setup.lattice, first))},
      {-1.0 * setup.lattice.dimensions, 1});
}

}  // namespace

void judge_sweeps(const Setup& setup, const Evidence& run, Verdict& verdict) {
  verdict.add(check_start(setup, tallies(run).front()));

  StatisticalTests tests;
  for (std::size_t temperature = 0; temperature < setup.betas.size(); ++temperature)
    Oracles(setup, run.outputs, temperature, tests).add_tests();
  for (const auto& [name, average] : setup.averages(run.outputs, 0))
    verdict.observables[name] = lattice_adapter::observed(average);
  for (Check check : tests.checks()) {
    if (!check.passed) check.detail += ". Too short a warmup also does this";
    verdict.checks.push_back(std::move(check));
  }
}

}  // namespace reprise::harness::cluster_adapter
