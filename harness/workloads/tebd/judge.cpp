// Tensors depend on a choice of gauge, so only what does not is compared.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/workloads/tebd/setup.hpp"
#include "reference/tebd/invariants.hpp"
#include "reference/tebd/serial.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

// Of an observable of order 1, after up to a million updates that each round near 1e-15.
constexpr double rounding = 1e-9;
// Of the precision that a port declares, in a short run.
constexpr double roundings = 1000;
// A state that loses weight w moves a bounded observable by a few w.
constexpr double per_weight = 4;
constexpr double weak_limit = 1e-3;
constexpr std::int64_t window_steps = 20;

// A column of the history.
struct Measured : Output<double> {
  tebd::Column column;

  Array of(const tebd::History& history) const {
    return Array::of({history.rows(), history.sets}, history.column(column));
  }
};
constexpr Measured energy{{"energy"}, &tebd::Reading::energy};
constexpr Measured staggered_sz{{"staggered_sz"}, &tebd::Reading::staggered_sz};
constexpr Measured entropy{{"entropy"}, &tebd::Reading::entropy};
constexpr Measured discarded{{"discarded_weight"}, &tebd::Reading::discarded_weight};

// The discarded weight, like the energy, is a sum over the bonds.
double scale_of(const Setup& setup, const Measured& measured) {
  if (measured.column == energy.column) return setup.evolution.strength() * setup.evolution.bonds();
  return measured.column == discarded.column ? setup.evolution.bonds() : 1;
}

// For a PEPS: rounding, and what was dropped at cuts between equal weights.
Tolerance strict_limit(const Arrays& outputs, double scale) {
  double ambiguous = 0;
  for (const tebd::Loss& loss : losses(outputs)) ambiguous += loss.ambiguous;
  return {rounding + per_weight * ambiguous, scale,
          "rounding, plus four times the weight dropped at cuts between equal values"};
}

// A truncated chain is ill-conditioned: one unit in the last place of dt can move the reference's
// own results by a part of what a bond has lost. So can the cuts of a boundary contraction.
Tolerance limit_of(const Setup& setup, const Arrays& outputs, double scale) {
  if (setup.square && setup.boundary_chi == 0) return strict_limit(outputs, scale);
  double most = 0;
  for (const tebd::Loss& loss : losses(outputs)) most = std::max(most, loss.discarded);
  return {rounding + most, scale,
          "rounding, plus the most weight that the reference dropped at one bond"};
}

// For what is bounded by `scale`, and measured in a part of the state.
Tolerance bounded_limit(const Setup& setup, const Arrays& outputs, double scale) {
  Tolerance limit = limit_of(setup, outputs, scale);
  limit.relative *= per_weight;
  limit.reason = "four times this: " + limit.reason;
  return limit;
}

Check check_weights(const Setup& setup, const Evidence& run) {
  const Shape bonds = setup.evolution.bond_extents();
  const std::vector<double> norms = tebd::norms_of(weights(run), losses(run));
  Check check =
      check_close("norm of weights", Against::oracle, Array::of(bonds, norms),
                  Array::of(bonds, std::vector(norms.size(), 1.0)),
                  {(setup.evolution.chi + 4) * 0x1p-52, 1, "chi roundings of a sum of squares"});
  if (!check.error) check.detail += "; NaN means that the SVD of that bond did not converge";
  return check;
}

Check worst_of(const char* name, const std::vector<Check>& checks) {
  Check worst = std::ranges::max(checks, {}, strain);
  worst.name = name;
  return worst;
}

// A square's measurements are copies of its state: the first of the start, and the last of the end.
Check check_copies(const Evidence& run) {
  std::vector<Check> checks;
  for (const std::string name : {tensors.name, weights.name, losses.name}) {
    const Array& past = run.outputs.at("past_" + name);
    for (const Arrays* state : {&run.inputs, &run.outputs}) {
      const std::int64_t row = state == &run.inputs ? 0 : past.spec().shape[0] - 1;
      const Array& whole = state->at(name);
      checks.push_back(
          check_exact("past_" + name, Against::oracle,
                      rows_of(past, Units(std::vector{row})).reshaped(whole.spec().shape), whole));
    }
  }
  return worst_of("measured states", checks);
}

// A chain's last measurement is made again, from its final tensors.
template <class T>
Check check_last_row(const Setup& setup, const Evidence& run) {
  const std::int64_t malformed = tebd::count_malformed(state_in<T>(run), setup.evolution);
  if (malformed > 0) {
    return check_bound("last measurement", Against::oracle, static_cast<double>(malformed),
                       {0, 1, "every bond and site"},
                       "dims, weights, losses and padding do not match");
  }
  Arrays again = run.outputs;
  for (const char* name : {readings.name, spins.name}) again.at(name) = again.at(name).clone();
  reference::measure_row(setup.run_of<T>(run, again), setup.evolution,
                         setup.evolution.schedule.rows() - 1);
  const std::string reason = "rounding: the same tensors";
  std::vector checks{check_close(spins.name, Against::oracle, spins.in(run), spins.in(again),
                                 {rounding, 1, reason})};
  const tebd::History ours = setup.history(run.inputs, run.outputs);
  const tebd::History theirs = setup.history(run.inputs, again);
  for (const Measured& measured : {energy, staggered_sz, entropy, discarded}) {
    const bool is_sum = measured.column == discarded.column;
    const double scale =
        is_sum ? std::ranges::max(theirs.column(measured.column)) : scale_of(setup, measured);
    checks.push_back(check_close(measured.name, Against::oracle, measured.of(ours),
                                 measured.of(theirs), {rounding, scale, reason}));
  }
  return worst_of("last measurement", checks);
}

// Of two final or saved states: what each bond and each site holds, whatever the gauge.
std::vector<Check> compare_local(const Setup& setup, const Arrays& ours, const Arrays& theirs) {
  const auto populations = [&](const Arrays& state) {
    return Array::of({setup.sets, setup.evolution.sites(), setup.evolution.d()},
                     setup.evolution.with_scalar([&]<class T>(T) {
                       return tebd::populations_of(state_in<T>(state), setup.evolution);
                     }));
  };
  // What a chain discards is a sum of squares, and so is what that may move.
  const auto spectra = [&](const Arrays& state) {
    Array values = weights.in(state).clone();
    for (double& value : values.values<double>()) value *= setup.square ? 1 : value;
    return values;
  };
  const Tolerance limit = bounded_limit(setup, theirs, 1);
  return {check_close(weights.name, Against::reference, spectra(ours), spectra(theirs),
                      setup.square ? strict_limit(theirs, 1) : limit),
          check_close("populations", Against::reference, populations(ours), populations(theirs),
                      limit)};
}

// At each measurement so far.
Check compare_rows(const Setup& setup, const Arrays& ours, const Arrays& theirs) {
  const Output<> rows{setup.square ? past_weights.name : spins.name};
  return check_close(rows.name, Against::reference, rows.in(ours), rows.in(theirs),
                     setup.square ? strict_limit(theirs, 1) : limit_of(setup, theirs, 1));
}

Check compare_states(const Setup& setup, const Arrays& state, const Arrays& expected) {
  std::vector<Check> checks = compare_local(setup, state, expected);
  checks.push_back(check_exact("step", Against::reference, state.at("step"), expected.at("step")));
  checks.push_back(compare_rows(setup, state, expected));
  if (readings.is_in(expected)) {
    const double scale = std::max(scale_of(setup, energy), scale_of(setup, discarded));
    checks.push_back(check_close(readings.name, Against::reference, readings.in(state),
                                 readings.in(expected), limit_of(setup, expected, scale)));
  }
  return worst_of("state after a window", checks);
}

// The XXZ model conserves Sz. If another sector lies lower, imaginary time can grow it from
// rounding errors, and the result is then not this start's evolution.
Check check_conservation(const Setup& setup, const tebd::History& history) {
  std::vector<double> starts(setup.sets);
  std::vector<double> ends(setup.sets);
  double most = 0;
  for (std::int64_t set = 0; set < setup.sets; ++set) {
    starts[set] = history.total_sz(0, set);
    ends[set] = history.total_sz(history.rows() - 1, set);
    most = std::max(most, history.last(set).discarded_weight);
  }
  Check check = check_close("total Sz", Against::oracle, Array::of({setup.sets}, ends),
                            Array::of({setup.sets}, starts),
                            {rounding * setup.sites + per_weight * most, 1,
                             "rounding at each site, plus four times the discarded weight"});
  if (!check.passed && !setup.real_time)
    check.detail += "; if another Sz lies lower, start there or take fewer steps";
  return check;
}

void consult_oracles(const Setup& setup, const tebd::Reading& end, std::int64_t set,
                     Verdict& verdict) {
  const std::string suffix = setup.sets > 1 ? fmt::format(" of set {}", set) : "";
  if (const auto ground = tebd::ground_energy(setup.evolution, set)) {
    const double excess = end.energy - *ground;
    if (set == 0) verdict.observables["energy_above_ground"] = {excess};
    verdict.add(check_bound(
        "energy not below the ground state" + suffix, Against::oracle, excess > 0 ? 0 : -excess,
        {1e-12, scale_of(setup, energy), "no state lies below it, so only rounding is allowed"},
        fmt::format("the energy is {}, and the ground state's {}", end.energy, *ground)));
  }
  // An exact evolution says something only about a run that has dropped next to nothing.
  if (!(end.discarded_weight < rounding * rounding)) return;
  const auto exact = tebd::untruncated(setup.evolution, set);
  if (!exact) return;
  if (!setup.real_time) {
    const tebd::Reading shaken = tebd::untruncated(setup.evolution, set, setup.cutoff).value();
    if (std::abs(shaken.energy - exact->energy) > rounding * scale_of(setup, energy) ||
        std::abs(shaken.staggered_sz - exact->staggered_sz) > rounding) {
      if (Check& first = verdict.checks.front(); first.passed)
        first.detail =
            "unstable: imaginary time amplifies rounding towards a state that this start lacks";
      return;
    }
  }
  for (const Measured& measured : {energy, staggered_sz, entropy}) {
    // Imaginary time spoils the canonical form at order dt, and the entropy with it.
    if (measured.column == entropy.column && !setup.real_time) break;
    verdict.add(check_close(
        fmt::format("exact {}{}", measured.name, suffix), Against::oracle,
        Array::of<double>({}, {end.*measured.column}), (*exact).*measured.column,
        {rounding, scale_of(setup, measured), "rounding: the same circuit with nothing dropped"}));
  }
}

void judge_alone(const Setup& setup, const Evidence& run, Verdict& verdict) {
  const tebd::History history = setup.history(run.inputs, run.outputs);
  const tebd::Reading& end = history.last(0);
  for (const Measured& measured : {energy, staggered_sz, entropy, discarded})
    verdict.observables[measured.name] = {end.*measured.column};
  const std::vector<Check> own{
      check_weights(setup, run), setup.evolution.with_scalar([&]<class T>(T) {
        return setup.square ? check_copies(run) : check_last_row<T>(setup, run);
      })};
  verdict.add(own);
  if (all_passed(own) && !setup.square)
    verdict.observables[entropy.name] = {setup.history(run.inputs, run.outputs, 1).last(0).entropy};
  if (energy.is_in(run.known)) {
    verdict.add(check_close("known energy", Against::oracle, Array::of<double>({}, {end.energy}),
                            energy.in(run.known),
                            limit_of(setup, run.outputs, scale_of(setup, energy))));
  }
  if (setup.square) {
    verdict.observables["energy_per_site"] = {end.energy / setup.evolution.sites()};
    return;
  }
  const tebd::Evolution& evolution = setup.evolution;
  const bool has_definite_sz =
      !evolution.saved && evolution.start != Start::plus && evolution.start != Start::random;
  if (setup.model == Model::xxz && evolution.hx.empty() && has_definite_sz)
    verdict.add(check_conservation(setup, history));
  // A sweep's two ends stand for the sets between them.
  consult_oracles(setup, end, 0, verdict);
  if (setup.sets > 1) consult_oracles(setup, history.last(setup.sets - 1), setup.sets - 1, verdict);
}

void compare_correlations(const Setup& setup, const Pairing& run, Verdict& verdict) {
  const Arrays ours = correlations_in(setup, run.outputs);
  const double spin = (setup.evolution.d() - 1) / 2.0;
  // Of 4 S^2, which bounds a product of two of the operators.
  const Tolerance limit = bounded_limit(setup, run.expected, 4 * spin * spin);
  for (const auto& [name, theirs] : correlations_in(setup, run.expected))
    verdict.add(check_close(name, Against::reference, ours.at(name), theirs, limit));
}

void judge_beside_reference(const Setup& setup, const Pairing& run, Verdict& verdict) {
  const tebd::History ours = setup.history(run.inputs, run.outputs);
  const tebd::History theirs = setup.history(run.inputs, run.expected);
  for (const Measured& measured : {energy, staggered_sz, entropy, discarded}) {
    verdict.add(check_close(measured.name, Against::reference, measured.of(ours),
                            measured.of(theirs),
                            limit_of(setup, run.expected, scale_of(setup, measured))));
  }
  Check check = compare_rows(setup, run.outputs, run.expected);
  if (check.passed && check.limit > weak_limit)
    check.detail = "weak check: so much was discarded that the limit is wide; raise chi";
  verdict.add(check);
  verdict.add(compare_local(setup, run.outputs, run.expected));
  compare_correlations(setup, run, verdict);
}

Verdict judge_port(const Setup& setup, const Pairing& run, std::optional<DType> precision) {
  const tebd::History theirs = setup.history(run.inputs, run.expected);
  Verdict verdict;
  for (const Measured& measured : {energy, staggered_sz}) {
    Tolerance limit = limit_of(setup, run.expected, scale_of(setup, measured));
    if (precision) limit.relative += roundings * roundoff_of(*precision);
    verdict.add(check_close(measured.name, Against::reference, measured.in(run),
                            measured.of(theirs), limit));
  }
  return verdict;
}

}  // namespace

void declare_checks(const Setup& setup, Problem& problem) {
  problem.check(std::bind_front(judge_alone, std::cref(setup)));
  problem.compare(std::bind_front(judge_beside_reference, std::cref(setup)));
  // A square that runs until it converges may break a symmetry on the way, out of rounding errors.
  // In real time, a chain's cuts amplify the rounding of those before them. In imaginary time,
  // dense cuts through a multiplet may break the symmetry that Sz blocks keep.
  if (setup.square ? !setup.given(setup.steps)
                   : setup.real_time || setup.obstacle_to_blocks.empty())
    problem.division.longest_window = window_steps;
  problem.division.compare_states = std::bind_front(compare_states, std::cref(setup));
  const Shape column{setup.evolution.schedule.rows(), setup.sets};
  problem.port = {{energy.shaped(column), staggered_sz.shaped(column)},
                  [&setup](const Arrays& inputs, const Arrays& outputs) -> Arrays {
                    const tebd::History history = setup.history(inputs, outputs);
                    return {{energy.name, energy.of(history)},
                            {staggered_sz.name, staggered_sz.of(history)}};
                  },
                  std::bind_front(judge_port, std::cref(setup))};
}

}  // namespace reprise::harness::tebd_adapter
