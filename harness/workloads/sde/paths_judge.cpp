#include "harness/workloads/sde/paths.hpp"
#include "reference/sde/agreement.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using sde::Sample;

// After eight steps, in units of a variable's size. In FP32 the fast logarithm sets it: near 1 it
// is wrong by 2^-22, and the normal number by the root of that.
constexpr double single_limit = 0x1p-11;
constexpr double double_limit = 0x1p-40;
// A standard error that stands for rounding, relative to the distance travelled.
constexpr double ensemble_rounding = 1e-4;
// A user's formula may jump, and a path that lies on the jump may take either side.
constexpr double formula_outliers = 0.01;

void compare_paths(const Paths& setup, const Pairing& run, const Sample& ours, const Sample& theirs,
                   Verdict& verdict) {
  const auto add = [&](const char* name, double error, double limit, const std::string& reason,
                       const std::string& where) {
    verdict.add(check_bound(name, Against::reference, error, {limit, 1, reason}, where));
  };
  const double limit =
      (run.is_of_a_witness ? 2 : 1) * (setup.is_single() ? single_limit : double_limit);
  const double outliers = setup.model == "formula" || setup.system.has_clock ? formula_outliers : 0;
  const auto [error, path] = early_error(ours, theirs, outliers);
  add("early", error, limit,
      fmt::format("{} after {} steps, in units of each variable's size{}",
                  outliers > 0 ? "99 paths in 100" : "every path", setup.ensemble.early_steps(),
                  run.is_of_a_witness ? ": the sum of two programs' limits" : ""),
      fmt::format("path {} has left the reference's{}", path,
                  setup.is_single() && setup.system.period > 0
                      ? "; fast sines are wrong by 4e-7, so a smaller motion needs dtype=f64"
                      : ""));

  const double on_jumps = can_jump(setup.system) ? outliers : 0;
  const auto [share, stray, output] = find_strays(ours, theirs, limit);
  add("stray paths", share, on_jumps,
      "the share that are further off than their sensitivity allows",
      fmt::format("path {} of {} is off, though nudges hardly move it", stray, output));
  // Of the built-in models, only this one can be chaotic.
  if (setup.model == "junction") {
    add("blank paths", static_cast<double>(count_blanks(ours, theirs, limit)), 0,
        "chaos leaves no path at exactly 0", "some final states are 0");
  }
  const auto worst = frames_error(ours, theirs, run.computed.size() > run.units.size(), on_jumps);
  add("frames", worst.share, 1, "each frame's moments, over what the paths' differences allow",
      fmt::format("frame {} of point {} is off", worst.frame, worst.member));
}

// Both sides take the same paths with the same noise, so the tests are on each path's difference.
// They are sharp while the paths stay together, and still hold once chaos has parted them.
void compare_ensembles(StatisticalTests& tests, const Paths& setup, const Sample& ours,
                       const Sample& theirs) {
  for (int k = 0; k < setup.system.variables; ++k) {
    const sde::PairedEnds ends = paired_ends(ours, theirs, k);
    const double rounding = ensemble_rounding * ends.travelled;
    const auto test = [&](const std::string& what, std::optional<double> margin,
                          const sde::PairedMean& mean) {
      const Subject subject{what + " of " + setup.variables[k], Against::reference, margin};
      // Paths that are all alike are one sample.
      if (!(ends.scatter.expected > rounding)) return tests.too_short(subject);
      tests.means(subject, mean.got, {mean.expected, rounding});
    };
    test("mean", k == 0 ? setup.margin.bias : std::nullopt, ends.value);
    test("spread", std::nullopt, ends.scatter);
  }
}

// For every run. The statistical tests come last, as they share one rate of false alarms.
void conclude(const Paths& setup, const Sample& done, const Arrays& known, StatisticalTests& tests,
              Verdict& verdict) {
  verdict.add(check_bound("moments", Against::oracle, last_moments_error(done),
                          {roundoff_of(DType::f64) * 8 * static_cast<double>(setup.paths + 8), 1,
                           "those of the final states, but for the roundings of two sums"},
                          "the last frame's moments are not those of the final states"));
  if (setup.scan.empty()) {
    for (const auto& [name, found] : setup.results(done)) {
      if (name == "drift") setup.test_known(tests, known, name, found);
      verdict.observables[name] = observed(found);
    }
    for (int k = 0; k < setup.moving_variables(); ++k) {
      const std::string& name = setup.variables[k];
      const sde::Numbers values = done.last(k);
      verdict.observables["mean_" + name] = observed(mean_of(values));
      verdict.observables["variance_" + name] = observed(variance_of_any(values));
    }
  }
  verdict.add(tests.checks());
}

}  // namespace

void declare_checks(const Paths& setup, Problem& problem) {
  problem.oracle([&setup](const Evidence& run, Verdict& verdict) {
    const Sample done = setup.sample(run.inputs, run.outputs, run.computed);
    for (int k = 0; k < setup.system.variables; ++k) {
      if (std::isfinite(sde::root_mean_square(done.last(k)))) continue;
      throw InputError(
          fmt::format("{} is not finite on some paths: they blow up, or leave a function's domain. "
                      "Try a lower dt, or guard the formula, as in sqrt(max(x, 0))",
                      setup.variables[k]));
    }
    StatisticalTests tests;
    conclude(setup, done, run.known, tests, verdict);
  });
  problem.compare([&setup](const Pairing& run, Verdict& verdict) {
    const Sample ours = setup.sample(run.inputs, run.outputs, run.units);
    Sample theirs = ours;
    theirs.outputs = outputs_of(run.expected);
    StatisticalTests tests;
    compare_paths(setup, run, ours, theirs, verdict);
    compare_ensembles(tests, setup, ours, theirs);
    if (run.is_of_a_witness) return verdict.add(tests.checks());
    conclude(setup, setup.sample(run.inputs, run.outputs, run.computed), run.known, tests, verdict);
  });
}

}  // namespace reprise::harness::sde_adapter
