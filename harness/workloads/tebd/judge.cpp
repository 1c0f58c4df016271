// Tensors depend on a choice of gauge, so only observables are compared.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "harness/core/support/host.hpp"
#include "harness/workloads/tebd/setup.hpp"
#include "reference/tebd/chain.hpp"
#include "reference/tebd/exact.hpp"
#include "reference/tebd/peps.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

// Of an observable of order 1, after up to a million updates that each round near 1e-15.
constexpr double rounding = 1e-9;
// Of the precision that a port declares, in a short run.
constexpr double roundings = 1000;
// A state that loses weight w moves a bounded observable by a few w.
constexpr double per_weight = 4;
constexpr double weak_limit = 1e-3;
// How much work an oracle may be, in amplitudes updated.
constexpr double oracle_budget = 3e8;

// In the order of tebd::Reading.
const std::array<std::string, 4> columns{"energy", "staggered_sz", "entropy", "discarded_weight"};

Array column_of(const Array& history, int column) {
  Array result({DType::f64, {history.spec().shape[0], history.spec().shape[1]}});
  for (std::int64_t i = 0; i < result.spec().count(); ++i)
    result.values<double>()[i] = history.values<double>()[4 * i + column];
  return result;
}

// For a PEPS: rounding, and what was dropped at cuts between equal weights.
Tolerance strict_limit(const Arrays& outputs, double scale) {
  const auto losses = outputs.at("losses").values<double>();
  double ambiguous = 0;
  for (std::size_t i = 1; i < losses.size(); i += 2) ambiguous += losses[i];
  return {rounding + per_weight * ambiguous, scale,
          "rounding, plus four times the weight dropped at cuts between equal values"};
}

class Judge {
 public:
  Judge(const Setup& setup, const Evidence& evidence)
      : setup_(setup),
        evidence_(evidence),
        history_(history_of(setup, evidence.inputs, evidence.outputs)) {}

  Verdict verdict() {
    for (int column = 0; column < 4; ++column)
      verdict_.observables[columns[column]] = {last(0, column)};
    if (setup_.square) verdict_.observables["energy_per_site"] = {last(0, 0) / setup_.sites()};
    check_weights();
    if (verdict_.checks.front().passed)
      verdict_.observables["entropy"] = {final_entropy(setup_, history_, evidence_.outputs, 0)};
    if (evidence_.expected != nullptr) compare_with_reference();
    if (evidence_.known.contains("energy")) {
      add(check_close("known energy", Against::oracle, Array::of<double>({}, {last(0, 0)}),
                      evidence_.known.at("energy"), limit(evidence_.outputs, energy_scale_)));
    }
    if (!setup_.square) {
      check_conservation();
      // A sweep's two ends stand for the sets between them.
      consult_oracles(0);
      if (setup_.sets() > 1) consult_oracles(setup_.sets() - 1);
    }
    return verdict_;
  }

  // The evidence is the reference's own.
  Verdict verdict_on_port(const Arrays& got, std::optional<DType> precision) {
    for (const int column : {0, 1}) {
      Tolerance tolerance = limit(evidence_.outputs, scale_of(column));
      if (precision) tolerance.relative += roundings * roundoff_of(*precision);
      add(check_close(columns[column], Against::reference, got.at(columns[column]),
                      column_of(history_, column), tolerance));
    }
    return verdict_;
  }

 private:
  void add(Check check) { verdict_.checks.push_back(std::move(check)); }

  double last(std::int64_t set, int column) const {
    return history_
        .values<double>()[((setup_.schedule.rows() - 1) * setup_.sets() + set) * 4 + column];
  }

  double scale_of(int column) const { return column == 0 ? energy_scale_ : 1; }

  // A failed SVD leaves NaN in its bond's loss.
  void check_weights() {
    const Array& weights = evidence_.outputs.at("weights");
    const auto values = weights.values<double>();
    const auto losses = evidence_.outputs.at("losses").values<double>();
    Array norms({DType::f64, {weights.spec().shape.begin(), weights.spec().shape.end() - 1}});
    Array ones(norms.spec());
    for (std::int64_t bond = 0; bond < norms.spec().count(); ++bond) {
      double total = std::isnan(losses[2 * bond]) ? NAN : 0;
      for (const double value : values.subspan(bond * setup_.chi, setup_.chi))
        total += value * value;
      norms.values<double>()[bond] = total;
      ones.values<double>()[bond] = 1;
    }
    Check check = check_close("norm of weights", Against::oracle, norms, ones,
                              {(setup_.chi + 4) * 0x1p-52, 1, "chi roundings of a sum of squares"});
    if (!check.error) check.detail += "; NaN means that the SVD of that bond did not converge";
    add(check);
  }

  // A truncated chain is ill-conditioned: one unit in the last place of dt can move the reference's
  // own results by a part of what a bond has lost. So can the cuts of a boundary contraction.
  Tolerance limit(const Arrays& outputs, double scale) const {
    if (setup_.square && setup_.boundary_chi == 0) return strict_limit(outputs, scale);
    const auto losses = outputs.at("losses").values<double>();
    double most = 0;
    for (std::size_t i = 0; i < losses.size(); i += 2) most = std::max(most, losses[i]);
    return {rounding + most, scale,
            "rounding, plus the most weight that the reference dropped at one bond"};
  }

  void compare_with_reference() {
    const Arrays& expected = *evidence_.expected;
    const Array theirs = history_of(setup_, evidence_.inputs, expected);
    for (int column = 0; column < 4; ++column) {
      // The discarded weight, like the energy, is a sum over the bonds.
      const double scale = column == 3 ? setup_.bonds() : scale_of(column);
      add(check_close(columns[column], Against::reference, column_of(history_, column),
                      column_of(theirs, column), limit(expected, scale)));
    }
    const char* name = setup_.square ? "weights" : "spins";
    Check check =
        check_close(name, Against::reference, evidence_.outputs.at(name), expected.at(name),
                    setup_.square ? strict_limit(expected, 1) : limit(expected, 1));
    if (check.passed && check.limit > weak_limit)
      check.detail = "weak check: so much was discarded that the limit is wide; raise chi";
    add(check);
  }

  bool is_xxz(std::int64_t set, double jz) const {
    return setup_.model == "xxz" && setup_.couplings[set] == jz;
  }

  std::optional<tebd::Reading> untruncated(std::int64_t set, double noise = 0) const {
    std::vector<tebd::Stage> stages = setup_.schedule.stages();
    stages.front().steps += setup_.head_start;
    const double gates =
        1.5 * setup_.lx * static_cast<double>(setup_.schedule.steps() + setup_.head_start);
    if (is_xxz(set, 0) && setup_.real_time && setup_.start == "neel" &&
        setup_.lx <= max_oracle_sites && gates * setup_.lx < oracle_budget) {
      return tebd::evolve_free_fermions(setup_.lx, stages);
    }
    if (gates * (std::pow(setup_.d, setup_.lx) + 1000) > oracle_budget / 4) return std::nullopt;
    return tebd::evolve_state_vector(setup_.terms[set], setup_.start_amplitudes(set), setup_.lx,
                                     stages, setup_.real_time, noise);
  }

  void caution(const std::string& text) {
    if (verdict_.checks.front().passed) verdict_.checks.front().detail = text;
  }

  // The XXZ model conserves Sz. If another sector lies lower, imaginary time can grow it from
  // rounding errors, and the result is then not this start's evolution.
  void check_conservation() {
    if (setup_.model != "xxz" || setup_.start == "plus" || setup_.start == "random") return;
    const auto spins = evidence_.outputs.at("spins").values<double>();
    const std::int64_t last_row = 2 * (setup_.schedule.rows() - 1) * setup_.sets() * setup_.lx;
    const Array totals({DType::f64, {setup_.sets()}});
    const Array starts(totals.spec());
    double discarded = 0;
    for (std::int64_t set = 0; set < setup_.sets(); ++set) {
      double& total = totals.values<double>()[set] = 0;
      double& start = starts.values<double>()[set] = 0;
      for (std::int64_t i = 2 * set * setup_.lx; i < 2 * (set + 1) * setup_.lx; i += 2) {
        start += spins[i];
        total += spins[last_row + i];
      }
      discarded = std::max(discarded, last(set, 3));
    }
    Check check = check_close("total Sz", Against::oracle, totals, starts,
                              {rounding * setup_.lx + per_weight * discarded, 1,
                               "rounding at each site, plus four times the discarded weight"});
    if (!check.passed && !setup_.real_time) {
      check.detail += "; if another Sz lies lower, start there or take fewer steps";
    }
    add(check);
  }

  void consult_oracles(std::int64_t set) {
    const std::string suffix = setup_.sets() > 1 ? fmt::format(" of set {}", set) : "";
    if (const auto ground = setup_.ground_energy(set)) {
      const double excess = last(set, 0) - *ground;
      if (set == 0) verdict_.observables["energy_above_ground"] = {excess};
      add(check_bound(
          "energy not below the ground state" + suffix, Against::oracle, excess > 0 ? 0 : -excess,
          {1e-12, energy_scale_, "no state lies below it, so only rounding is allowed"},
          fmt::format("the energy is {}, and the ground state's {}", last(set, 0), *ground)));
    }
    // An exact evolution says something only about a run that has dropped next to nothing.
    if (!(last(set, 3) < rounding * rounding)) return;
    const auto exact = untruncated(set);
    if (!exact) return;
    if (!setup_.real_time) {
      const tebd::Reading shaken = untruncated(set, setup_.cutoff).value();
      if (std::abs(shaken.energy - exact->energy) > rounding * energy_scale_ ||
          std::abs(shaken.staggered_sz - exact->staggered_sz) > rounding) {
        caution(
            "unstable: imaginary time amplifies rounding towards a state that this start lacks");
        return;
      }
    }
    const std::array expected{exact->energy, exact->staggered_sz, exact->entropy};
    // Imaginary time spoils the canonical form at order dt, and the entropy with it.
    for (int column = 0; column < (setup_.real_time ? 3 : 2); ++column) {
      add(check_close(
          "exact " + columns[column] + suffix, Against::oracle,
          Array::of<double>({}, {last(set, column)}), expected[column],
          {rounding, scale_of(column), "rounding: the same circuit with nothing dropped"}));
    }
  }

  const Setup& setup_;
  const Evidence& evidence_;
  Array history_;
  double energy_scale_ = setup_.strength() * setup_.bonds();
  Verdict verdict_;
};

}  // namespace

Array history_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs) {
  if (!setup.square) return outputs.at("history");
  Array history({DType::f64, {setup.schedule.rows(), setup.sets(), 4}});
  poison({{"history", history}});
  if (outputs.at("past_tensors").first_non_finite() ||
      outputs.at("past_weights").first_non_finite())
    return history;
  const Views views = views_of(outputs);
  const double* terms = inputs.at("terms").values<double>().data();
  parallel_for(setup.schedule.rows() * setup.sets(), [&](std::int64_t i) {
    reinterpret_cast<tebd::Reading*>(history.data())[i] = reference::measure_square(
        square_of(setup, views, i / setup.sets()), terms, i % setup.sets(), setup.boundary_chi);
  });
  return history;
}

double final_entropy(const Setup& setup, const Array& history, const Arrays& outputs,
                     std::int64_t set) {
  if (setup.square || setup.real_time)
    return history.at(((setup.schedule.rows() - 1) * setup.sets() + set) * 4 + 2).real();
  return setup.with_scalar([&]<class T>(T) {
    return reference::middle_entropy(chain_of<T>(setup, views_of(outputs)), set);
  });
}

Arrays gauge_free_history(const Setup& setup, const Arrays& inputs, const Arrays& outputs) {
  const Array history = history_of(setup, inputs, outputs);
  return {{columns[0], column_of(history, 0)}, {columns[1], column_of(history, 1)}};
}

Verdict judge_ported_evolution(const Setup& setup, const Evidence& evidence,
                               std::optional<DType> precision) {
  const Evidence reference{evidence.implementation, evidence.inputs, *evidence.expected, nullptr,
                           evidence.units,          evidence.known};
  return Judge(setup, reference).verdict_on_port(evidence.outputs, precision);
}

// A square that runs until it converges may break a symmetry on the way, out of rounding errors.
std::optional<Division::Window> window_of(const Setup& setup) {
  constexpr std::int64_t steps = 20;
  if (!setup.square || setup.given.contains("steps")) return std::nullopt;
  return Division::Window{steps, [](const Arrays& state, const Arrays& expected) {
                            return check_close("weights after every 20 steps", Against::reference,
                                               state.at("weights"), expected.at("weights"),
                                               strict_limit(expected, 1));
                          }};
}

Verdict judge_evolution(const Setup& setup, const Evidence& evidence) {
  return Judge(setup, evidence).verdict();
}

}  // namespace reprise::harness::tebd_adapter
