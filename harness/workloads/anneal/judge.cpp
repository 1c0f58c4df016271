#include "harness/core/agreement/statistical.hpp"
#include "harness/workloads/anneal/setup.hpp"
#include "reference/anneal/audit.hpp"
#include "reference/anneal/plain.hpp"
#include "reference/anneal/summary.hpp"
#include "reference/lattice/exact.hpp"

namespace reprise::harness::anneal_adapter {
namespace {

using anneal::Estimates;
using anneal::Summary;

// A case runs the reference's stream and one other.
constexpr double streams_per_case = 2;
constexpr int growth = 4;
constexpr std::int64_t serious_population = 1000;

// An error that is NaN stays so.
Estimates for_tests(const Summary& summary) {
  const auto at_least = [](const Estimate& estimate, double least) {
    return Estimate{estimate.value, std::max(estimate.error, least), estimate.freedom};
  };
  return {at_least(summary.all.ln_z, summary.least.ln_z),
          at_least(summary.all.energy, summary.least.energy),
          at_least(summary.all.specific_heat, summary.least.specific_heat)};
}

// Against the exact solution, and against the reference's run if that is on another stream.
void judge_statistics(const Setup& setup, const History& history,
                      const std::optional<History>& other_stream, Verdict& verdict) {
  const Summary ours(history);
  verdict.observables = {{"ln_z", lattice_adapter::observed(ours.all.ln_z)},
                         {"energy", lattice_adapter::observed(ours.all.energy)},
                         {"specific_heat", lattice_adapter::observed(ours.all.specific_heat)},
                         {"entropy", {ours.last.entropy}},
                         {"abs_m", {ours.last.abs_m}},
                         {"m2", {ours.last.m2}},
                         {"m4", {ours.last.m4}},
                         {"steps", {history.last_step()}},
                         {"families", {ours.families.count}},
                         {"rho_t", {ours.families.mean_square_size}}};
  const lattice::Thermodynamics exact =
      lattice::exact_ising(history.settings.lattice(), setup.beta);
  const Estimates found = for_tests(ours);
  const bool has_spread = setup.runs > 1 && ours.in_equilibrium;
  StatisticalTests tests;
  tests.means({"ln_z", Against::oracle, setup.margin.bias}, found.ln_z, {exact.ln_z});
  tests.means({"energy", Against::oracle, setup.margin.bias}, found.energy, {exact.energy});
  tests.means({"specific_heat"}, found.specific_heat, {exact.specific_heat});
  if (has_spread)
    tests.variances({"variance of ln_z between runs"}, ours.variance_between_runs(),
                    ours.claimed_variance());

  if (other_stream) {
    const Summary theirs(*other_stream, ours.least);
    tests.means({"ln_z", Against::reference}, found.ln_z, for_tests(theirs).ln_z);
    tests.means({"energy", Against::reference}, found.energy, for_tests(theirs).energy);
    if (has_spread && theirs.in_equilibrium) {
      tests.variances({"variance of ln_z between runs", Against::reference},
                      ours.variance_between_runs(), theirs.variance_between_runs());
      tests.profiles({"the last histogram", Against::reference}, ours.histograms,
                     theirs.histograms);
    }
  }
  verdict.add(tests.checks(false_alarms_per_case / streams_per_case));
}

// Our own serial code is held to the plain version, for one lineage. Other code is held to the
// reference, for the sample or else for as many units, evenly spread.
void audit(const Setup& setup, const Evidence& run, const History& history, Verdict& verdict) {
  const auto add = [&](const char* name, const anneal::Faults& faults, const char* reason) {
    verdict.add(lattice_adapter::check_none(
        name, faults.count, reason,
        fmt::format("{} {}, first in {}", faults.count, reason, faults.first)));
  };
  add("parents", audit_resampling(history), "steps whose resampling is not the reference's");
  add("last levels", audit_lattices(history), "lattices that lack their recorded level");
  add("table", audit_tables(history), "rows that the recorded replicas do not give");
  if (!all_passed(verdict.checks)) return;

  const bool has_sample = run.units.size() < setup.units();
  std::vector<std::int64_t> chosen(has_sample ? run.units.size() : setup.least_sample());
  for (std::int64_t i = 0; i < std::ssize(chosen); ++i)
    chosen[i] = has_sample ? run.units[i] : i * setup.units() / std::ssize(chosen);
  add("lineages",
      run.implementation.processor == Processor::cpu
          ? audit_lineages(history, std::array{setup.replicas}, 1,
                           reference::plain::follow_ancestry)
          : audit_lineages(history, chosen, setup.unit_width(), reference::follow_ancestry),
      "units whose levels or spins are not the reference's");
}

void judge_run(const Setup& setup, const Evidence& run, const std::optional<History>& other_stream,
               Verdict& verdict) {
  const Settings settings = setup.settings(setup.coding_of(run.implementation));
  const bool is_sample = run.computed.size() < setup.units();
  const History history =
      history_of(is_sample ? sample_of(settings, run.computed) : settings, run.outputs);
  const auto is_used = [](const anneal::Row& row) {
    return std::bit_cast<Columns>(row) != Columns{};
  };
  if (!history.well_formed() || (!is_sample && std::ranges::count_if(table(run), is_used) !=
                                                   setup.runs * (history.last_step() + 1))) {
    verdict.add(check_bound("record", Against::oracle, NAN, {.reason = "its parts fit together"},
                            "the table, levels and parents are unfinished or out of range"));
    return;
  }
  // What was not compared bit for bit is audited.
  if (verdict.checks.empty()) audit(setup, run, history, verdict);
  if (!is_sample) judge_statistics(setup, history, other_stream, verdict);
}

Review review_population(const Setup& setup, const Specimen& specimen) {
  if (specimen.units.size() < setup.units()) return {};
  const History history = history_of(setup.settings(setup.coding), specimen.outputs);
  if (!history.well_formed()) return {};
  const anneal::LeastErrors least(history);
  if (is_in_equilibrium(history, least)) return {};
  Doubt doubt{
      "the population is not in equilibrium, so its results are biased and untested; use more "
      "replicas or sweeps, or a smaller dbeta",
      "replicas",
      {{"replicas", fmt::to_string(growth * setup.replicas)}},
      growth};
  // In a population of this size that the user chose, the fault lies with the rest.
  if (!setup.given(setup.replicas) || setup.replicas < serious_population) return {{doubt}};
  doubt.remedy = {least.steps_are_short ? Setting{"sweeps", fmt::to_string(growth * setup.sweeps)}
                                        : Setting{"dbeta", fmt::to_string(setup.dbeta / growth)}};
  doubt.blamed = !least.steps_are_short && setup.overlap ? "overlap" : doubt.remedy.front().key;
  return {{doubt}};
}

}  // namespace

void declare_checks(const Setup& setup, Problem& problem) {
  problem.oracle(
      [&](const Evidence& run, Verdict& verdict) { judge_run(setup, run, {}, verdict); });
  problem.compare([&](const Pairing& run, Verdict& verdict) {
    const bool is_whole = run.units.size() >= setup.units();
    std::optional<History> other_stream;
    if (is_whole && setup.coding_of(run.implementation) == setup.coding) {
      lattice_adapter::check_all_exact(run, verdict);
    } else if (is_whole) {
      other_stream = history_of(setup.settings(setup.coding), run.expected);
    }
    if (!run.is_of_a_witness) judge_run(setup, run, other_stream, verdict);
  });
  problem.is_comparable = [&](const Implementation& implementation) {
    return setup.coding_of(implementation) == setup.coding;
  };
  problem.review = std::bind_front(review_population, std::cref(setup));
}

}  // namespace reprise::harness::anneal_adapter
