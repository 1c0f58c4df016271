#include <fmt/format.h>

#include <cmath>

#include "harness/core/agreement/statistical.hpp"
#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/ensemble.hpp"
#include "reference/spin/projections.hpp"
#include "reference/spin/serial.hpp"
#include "reference/spin/steps.hpp"

namespace reprise::harness::spin_adapter {
namespace {

// Roundoffs: of a step's two exponentials and products, and of each radian that the spin turns.
constexpr double step_roundings = 16;
constexpr double radian_roundings = 32;
// With each amplitude off by d, a projection moves by under 4 d, and a mean square by under 8 d.
constexpr double moment_gain = 8;
// The Lie-Trotter product is wrong by less than |A|^3 / 2^48.
constexpr double trotter_error = 0x1p-48;
// In a step. Past it, both grids may sample a turning field at the same phases.
constexpr double aliasing_angle = 3;
// A port's own method may be this many times less accurate than the case's.
constexpr double port_allowance = 10;
constexpr double widest_port_limit = 0.1;

Tolerance twice(const Tolerance& tolerance) {
  return {2 * tolerance.relative, 1, "twice " + tolerance.reason};
}

Tolerance of_moments(const Tolerance& tolerance) {
  return {moment_gain * tolerance.relative, 1, "what a state's limit allows: " + tolerance.reason};
}

// It remembers what is costly to find, and the same for every run.
struct Judge {
  // The worst of the members that the reference took.
  const reference::FieldSurvey& survey(const Evidence& run) {
    if (!worst) {
      worst = (setup.model.has_noise() ? reference::survey_ensembles : reference::survey_fields)(
          setup.model, inputs_of(run), members_of(run.units));
    }
    if (const auto fault = worst->fault) {
      throw InputError(fmt::format("{} is not finite, or too large, at t = {:g}",
                                   setup.key_of(*setup.coefficients()[fault->coefficient]),
                                   fault->time));
    }
    return *worst;
  }

  // A noise is carried from step to step, so its own roundoffs make a random walk.
  double roundings_in_a_radian() const {
    return radian_roundings + (setup.model.has_noise()
                                   ? std::ceil(std::sqrt(static_cast<double>(setup.model.steps())))
                                   : 0);
  }

  double rounding_limit(const Evidence& run) {
    return roundoff_of(DType::f64) *
           (step_roundings * static_cast<double>(survey(run).strides + 4) +
            roundings_in_a_radian() * survey(run).action);
  }

  Tolerance tolerance_of(const Evidence& run) {
    const bool splits = setup.model_for(run.implementation.tag<bool>()).uses_lie_trotter;
    return {rounding_limit(run) + (splits ? trotter_error * survey(run).cubes : 0), 1,
            fmt::format("{:g} roundoffs a step and {:g} a radian{}", step_roundings,
                        roundings_in_a_radian(),
                        splits ? ", and the Lie-Trotter product's error" : "")};
  }

  void observe(const Array& last, Verdict& verdict) const {
    if (!setup.sweep.empty()) return;
    const auto [x, y, z] = spin::projections_of(last.converted(DType::c128).values<Complex>());
    verdict.observables.insert({{"jx", {x}}, {"jy", {y}}, {"jz", {z}}});
  }

  void compare(const Pairing& run, Verdict& verdict) {
    // A witness has the same limit, or a lower one.
    const Tolerance tolerance = run.is_of_a_witness ? twice(tolerance_of(run)) : tolerance_of(run);
    for (const auto& [name, array] : run.outputs) {
      verdict.add(check_close(name, Against::reference, setup.part_of(array, run.units),
                              setup.part_of(run.expected.at(name), run.units),
                              is_complex(array.spec().dtype) ? tolerance : of_moments(tolerance)));
    }
  }

  void check_lengths(const Evidence& run, Verdict& verdict) {
    double error = 0;
    for (const auto& [name, array] : run.outputs) {
      if (!is_complex(array.spec().dtype)) continue;
      const Array own = setup.part_of(array, run.computed);
      error = std::max(error, length_error(setup.model, own.values<Complex>()));
    }
    verdict.add(check_bound("the state's length", Against::oracle, error, twice(tolerance_of(run)),
                            "a state, or a row of a propagator, is not of length 1"));
  }

  void check_means(const Evidence& run, Verdict& verdict) {
    double excess = 0;
    for (const auto& [name, array] : run.outputs) {
      if (is_complex(array.spec().dtype)) continue;
      const Arrays own{{moments.name, setup.part_of(array, run.computed)}};
      excess = std::max(excess, excess_of_squares(setup.model, moments(own)));
    }
    verdict.add(check_bound("the projections' length", Against::oracle, excess,
                            of_moments(twice(tolerance_of(run))),
                            "a batch's projections are longer than the spin, or are not finite"));
    if (!setup.sweep.empty()) return;
    const std::vector<Estimate> means = setup.means_of(final_moments(run), run.computed);
    StatisticalTests tests;
    for (int axis = 0; const std::string name : {"jx", "jy", "jz"}) {
      const Estimate& mean = means[axis++];
      verdict.observables[name] = {mean.value, mean.error};
      if (run.known.contains(name))
        tests.means({"the known " + name}, mean, {run.known.at(name).at(0).real()});
    }
    verdict.add(tests.checks());
  }

  void check(const Evidence& run, Verdict& verdict) {
    if (final_state.is_in(run)) check_lengths(run, verdict);
    if (setup.model.has_noise()) check_means(run, verdict);
    const double angle = survey(run).action / static_cast<double>(survey(run).strides);
    if (angle >= aliasing_angle) {
      add_warnings(
          verdict.checks.back(),
          {fmt::format("the spin turns by {:.2g} radians in a step, so step_error may miss "
                       "a fast field; lower step",
                       angle)});
    }
    if (setup.model.has_noise()) return;
    const Array& last = final_state.in(run);
    if (final_state.is_in(run.known)) {
      verdict.add(check_close(
          "the known state", Against::oracle, last,
          Array::copy_of({last.spec(), final_state.in(run.known).data()}),
          {run.known.at("limit").at(0).real(), 1, "this step's own error, from answers.json"}));
    }
    observe(last, verdict);
  }

  Verdict port(const Pairing& run, std::optional<DType> precision) {
    // In a short type, a bound that is linear in the steps would pass anything.
    const auto steps = static_cast<double>(setup.model.steps());
    const double rounding =
        std::max(rounding_limit(run), roundoff_of(precision.value_or(DType::f64)) *
                                          (step_roundings * std::sqrt(steps) + survey(run).action));
    if (!port_error)
      port_error = error_of_any_steps(setup.model, inputs_of(run), members_of(run.units),
                                      final_state(run.expected));
    const Tolerance tolerance{
        setup.tolerance.value_or(rounding + port_allowance * *port_error), 1,
        setup.tolerance ? "as asked"
                        : "rounding, and ten times the reference's step_error; see tolerance"};
    if (!setup.tolerance && tolerance.relative > widest_port_limit) {
      throw InputError(
          fmt::format("a port could be {:.1g} from the reference and still be right, which checks "
                      "nothing. Lower step, write a wider type, or set tolerance",
                      tolerance.relative));
    }
    Verdict verdict{{check_close(final_state.name, Against::reference, final_state.in(run),
                                 final_state.in(run.expected), tolerance)}};
    observe(final_state.in(run), verdict);
    return verdict;
  }

  const Setup& setup;
  std::optional<reference::FieldSurvey> worst;
  std::optional<double> port_error;
};

}  // namespace

void declare_checks(const Setup& setup, Problem& problem) {
  const auto judge = std::make_shared<Judge>(Judge{setup});
  problem.compare(std::bind_front(&Judge::compare, judge));
  problem.check(std::bind_front(&Judge::check, judge));
  problem.port.judge = std::bind_front(&Judge::port, judge);
}

}  // namespace reprise::harness::spin_adapter
