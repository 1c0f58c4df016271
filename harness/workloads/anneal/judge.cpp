#include "harness/workloads/anneal/judge.hpp"

#include <algorithm>

#include "harness/core/agreement/statistical.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/anneal/analysis.hpp"
#include "reference/lattice/exact.hpp"

namespace reprise::harness::anneal_adapter {
namespace {

// A case runs the reference's stream and one other.
constexpr double streams_per_case = 2;
// With a larger error in one run's ln Z, most runs miss the states that matter, and cannot tell.
constexpr double max_ln_z_error = 0.3;
// The energy of one flipped spin. At low temperature all fluctuation is such rare events.
constexpr double excitation = 8;
constexpr int growth = 4;
constexpr std::int64_t serious_population = 1000;

// The errors of as many independent samples: floors, for runs that have not met a rare event yet.
struct Floors {
  explicit Floors(const Outcome& outcome) {
    const lattice::Lattice lattice = outcome.settings.lattice();
    const auto sites = static_cast<double>(lattice.sites());
    const double samples = static_cast<double>(outcome.settings.replicas) * outcome.settings.runs;
    const auto exact = [&](double beta) { return lattice::exact_ising(lattice, beta); };
    const anneal::Table& table = outcome.tables.front();
    for (std::size_t step = 1; step < table.size(); ++step) {
      const double from = table[step - 1].beta;
      const double to = table[step].beta;
      ln_z +=
          std::expm1(sites * (exact(2 * to - from).ln_z - 2 * exact(to).ln_z + exact(from).ln_z));
    }
    steps_are_short =
        ln_z <= max_ln_z_error * max_ln_z_error * static_cast<double>(outcome.settings.replicas);
    ln_z = std::sqrt(std::max(ln_z, 0.0) / samples) / sites;
    const double beta = outcome.settings.beta;
    const double heat = exact(beta).specific_heat + 1e-14;  // Its rounding.
    energy = std::sqrt(heat / (sites * samples)) / beta;
    specific_heat = std::sqrt(heat * (2 * heat + std::pow(beta * excitation, 2) / sites) / samples);
  }

  double ln_z = 0;
  double energy = 0;
  double specific_heat = 0;
  bool steps_are_short = false;
};

// All runs together.
struct Summary {
  Summary(const Outcome& outcome, const Floors& floors)
      : last(anneal::weighted_average(outcome.settings, outcome.tables).back()),
        trusted(floors.steps_are_short) {
    for (int run = 0; run < outcome.settings.runs; ++run) {
      runs.push_back(outcome.estimates(run));
      trusted &= runs.back().ln_z.freedom + 1 >= least_blocks;
      const auto counts = outcome.histogram(run, outcome.last_step());
      histograms.emplace_back(counts.begin(), counts.end());
    }
    const std::vector<double> weights =
        anneal::run_weights(outcome.settings, outcome.tables, outcome.last_step());
    const auto combine = [&](Estimate Estimates::* member, double value) {
      Estimate sum = weighted_sum(column(member), weights);
      sum.value = value;
      if (!trusted) sum.error = NAN;
      return sum;
    };
    all = {combine(&Estimates::ln_z, -last.beta_f), combine(&Estimates::energy, last.energy),
           combine(&Estimates::specific_heat, last.specific_heat)};
  }

  std::vector<Estimate> column(Estimate Estimates::* member) const {
    std::vector<Estimate> values(runs.size());
    std::ranges::transform(runs, values.begin(), member);
    return values;
  }

  Estimate for_test(Estimate Estimates::* member, double floor) const {
    const Estimate estimate = all.*member;
    return {estimate.value, trusted ? std::max(estimate.error, floor) : NAN, estimate.freedom};
  }

  Estimate variance_between_runs() const {
    std::vector<double> values;
    values.reserve(runs.size());
    for (const Estimates& run : runs) values.push_back(run.ln_z.value);
    return variance_of(values);
  }

  // What the runs' own errors say that it should be.
  Estimate claimed_variance() const {
    const Estimate sum = weighted_sum(column(&Estimates::ln_z), std::vector(runs.size(), 1.0));
    return {sum.error * sum.error / static_cast<double>(runs.size()), 0, sum.freedom};
  }

  anneal::Row last;
  std::vector<Estimates> runs;
  Estimates all;
  Rows histograms;
  bool trusted;
};

void add_observables(const Outcome& outcome, const Summary& summary, Verdict& verdict) {
  anneal::Families families;
  outcome.trace_founders(0, [&](std::int64_t step, std::span<const std::int32_t> founders) {
    if (step == outcome.last_step()) families = anneal::families_of(founders);
  });
  verdict.observables = {{"ln_z", lattice_adapter::observed(summary.all.ln_z)},
                         {"energy", lattice_adapter::observed(summary.all.energy)},
                         {"specific_heat", lattice_adapter::observed(summary.all.specific_heat)},
                         {"entropy", {summary.last.entropy}},
                         {"abs_m", {summary.last.abs_m}},
                         {"m2", {summary.last.m2}},
                         {"m4", {summary.last.m4}},
                         {"steps", {outcome.last_step()}},
                         {"families", {families.count}},
                         {"rho_t", {families.mean_square_size}}};
}

}  // namespace

void judge_statistics(const Outcome& outcome, const Outcome* other_stream,
                      std::optional<double> margin, Verdict& verdict) {
  const Floors floors(outcome);
  const Summary ours(outcome, floors);
  add_observables(outcome, ours, verdict);
  const lattice::Thermodynamics exact =
      lattice::exact_ising(outcome.settings.lattice(), outcome.settings.beta);
  const Estimate ln_z = ours.for_test(&Estimates::ln_z, floors.ln_z);
  const Estimate energy = ours.for_test(&Estimates::energy, floors.energy);
  const bool has_spread = outcome.settings.runs > 1 && ours.trusted;
  StatisticalTests tests;
  tests.means({"ln_z", Against::oracle, margin}, ln_z, {exact.ln_z});
  tests.means({"energy", Against::oracle, margin}, energy, {exact.energy});
  tests.means({"specific_heat"}, ours.for_test(&Estimates::specific_heat, floors.specific_heat),
              {exact.specific_heat});
  if (has_spread)
    tests.variances({"variance of ln_z between runs"}, ours.variance_between_runs(),
                    ours.claimed_variance());

  if (other_stream != nullptr) {
    const Summary theirs(*other_stream, floors);
    tests.means({"ln_z", Against::reference}, ln_z, theirs.for_test(&Estimates::ln_z, floors.ln_z));
    tests.means({"energy", Against::reference}, energy,
                theirs.for_test(&Estimates::energy, floors.energy));
    if (has_spread && theirs.trusted) {
      tests.variances({"variance of ln_z between runs", Against::reference},
                      ours.variance_between_runs(), theirs.variance_between_runs());
      tests.profiles({"the last histogram", Against::reference}, ours.histograms,
                     theirs.histograms);
    }
  }
  std::ranges::move(tests.checks(false_alarms_per_case / streams_per_case),
                    std::back_inserter(verdict.checks));
}

Review review_population(const Outcome& outcome, bool are_replicas_given) {
  const Floors floors(outcome);
  if (Summary(outcome, floors).trusted) return {};
  const anneal::Settings& settings = outcome.settings;
  Doubt doubt{
      "the population is not in equilibrium, so its results are biased and untested; use more "
      "replicas or sweeps, or a smaller dbeta",
      "replicas",
      {{"replicas", fmt::to_string(growth * settings.replicas)}},
      growth};
  // In a population of this size that the user chose, the fault lies with the rest.
  if (!are_replicas_given || settings.replicas < serious_population) return {{doubt}};
  doubt.remedy = {floors.steps_are_short
                      ? Setting{"sweeps", fmt::to_string(growth * settings.sweeps)}
                      : Setting{"dbeta", fmt::to_string(settings.dbeta / growth)}};
  doubt.blamed = !floors.steps_are_short && settings.overlap ? "overlap" : doubt.remedy.front().key;
  return {{doubt}};
}

}  // namespace reprise::harness::anneal_adapter
