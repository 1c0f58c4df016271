#include "harness/workloads/sde/paths.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using sde::difference;
using sde::Numbers;
using sde::root_mean_square;
using sde::Sample;
using std::int64_t;

// After eight steps, in units of a variable's size. In FP32 the fast logarithm sets it: near 1 it
// is wrong by 2^-22, and the normal number by the root of that.
constexpr double single_limit = 0x1p-11;
constexpr double double_limit = 0x1p-40;
// A standard error that stands for rounding, relative to the distance travelled.
constexpr double ensemble_rounding = 1e-4;
// A user's formula may jump, and a path that lies on the jump may take either side.
constexpr double formula_outliers = 0.01;

Check check_early(const Paths& setup, const Sample& ours, const Sample& theirs) {
  std::vector<std::pair<double, int64_t>> errors(ours.paths.size());
  for (int k = 0; k < setup.system.variables; ++k) {
    const Numbers got = ours.early(k);
    const Numbers expected = theirs.early(k);
    const double size = std::max(root_mean_square(expected), root_mean_square(ours.start(k)));
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const double gap = std::abs(got[i] - expected[i]);
      const double error = got[i] == expected[i] ? 0 : gap / std::max(size, std::abs(expected[i]));
      errors[i] = {std::isnan(error) ? INFINITY : std::max(errors[i].first, error), ours.paths[i]};
    }
  }
  const double share = setup.model == "formula" ? formula_outliers : 0;
  const auto worst =
      errors.begin() + static_cast<int64_t>(share * static_cast<double>(errors.size()));
  std::ranges::nth_element(errors, worst, std::greater());
  return check_bound(
      "early", Against::reference, worst->first,
      {setup.is_single() ? single_limit : double_limit, 1,
       fmt::format("{} after {} steps, in units of each variable's size",
                   share > 0 ? "99 paths in 100" : "every path", setup.ensemble.early_steps())},
      fmt::format("path {} has left the reference's{}", worst->second,
                  setup.is_single() && setup.system.period > 0
                      ? "; fast sines are wrong by 4e-7, so a smaller motion needs dtype=f64"
                      : ""));
}

// The last frame, against the final states themselves.
Check check_moments(const Sample& all) {
  double worst = 0;
  for (const Sample& own : all.by_member()) {
    for (int k = 0; k < all.system.variables; ++k) {
      const Numbers values = own.last(k);
      const auto end = own.moments(own.member(), all.ensemble.frames, k);
      const double size = std::max(root_mean_square(values), 1e-150);
      const double error =
          std::abs(mean_of(values).value - end[0]) / size +
          std::abs((end[1] + end[0] * end[0]) / size / size - (size > 1e-150 ? 1 : 0));
      if (!(error <= worst) && !std::isnan(worst)) worst = error;
    }
  }
  return check_bound("moments", Against::oracle, worst,
                     {roundoff_of(DType::f64) * 8 * static_cast<double>(all.ensemble.paths + 8), 1,
                      "those of the final states, but for the roundings of two sums"},
                     "the last frame's moments are not those of the final states");
}

// Both sides take the same paths with the same noise, so the tests are on each path's difference.
// They are sharp while the paths stay together, and still hold once chaos has parted them.
void compare_ensembles(StatisticalTests& tests, const Paths& setup, const Sample& ours,
                       const Sample& theirs) {
  for (int k = 0; k < setup.system.variables; ++k) {
    const double rounding =
        ensemble_rounding * root_mean_square(difference(theirs.last(k), theirs.start(k)));
    // About its own member's mean, so that a scan's trend is not taken for scatter.
    const auto scatter = [&](Numbers values) {
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = std::abs(
            values[i] - theirs.moments(theirs.paths[i] / setup.paths, setup.ensemble.frames, k)[0]);
      return values;
    };
    // Paths that are all alike are one sample.
    const bool has_scatter = mean_of(scatter(theirs.last(k))).value > rounding;
    const auto test = [&](const std::string& what, std::optional<double> margin, const Numbers& got,
                          const Numbers& expected) {
      const Subject subject{what + " of " + setup.variables[k], Against::reference, margin};
      if (!has_scatter) return tests.too_short(subject);
      Estimate found = mean_of(difference(got, expected));
      found.value = mean_of(got).value;
      tests.means(subject, found, {mean_of(expected).value, rounding});
    };
    test("mean", k == 0 ? setup.margin.bias : std::nullopt, ours.last(k), theirs.last(k));
    test("spread", std::nullopt, scatter(ours.last(k)), scatter(theirs.last(k)));
  }
}

// For every run. The statistical tests come last, as they share one rate of false alarms.
void conclude(const Paths& setup, const Sample& done, const Arrays& known, StatisticalTests& tests,
              Verdict& verdict) {
  verdict.add(check_moments(done));
  if (setup.scan.empty()) {
    const auto [drift, diffusion, bias] = setup.transport(done);
    setup.test_known(tests, known, "drift", drift);
    verdict.observables = {{"drift", observed(drift)}, {"diffusion", observed(diffusion)}};
    for (int k = 0; const std::string& name : setup.variables) {
      const Numbers values = done.last(k++);
      verdict.observables["mean_" + name] = observed(mean_of(values));
      verdict.observables["variance_" + name] = observed(variance_of_any(values));
    }
  }
  verdict.add(tests.checks());
}

}  // namespace

void declare_checks(const Paths& setup, Problem& problem) {
  problem.oracle([&setup](const Evidence& run, Verdict& verdict) {
    const Sample done = setup.sample(run.inputs, run.outputs, run.units);
    for (int k = 0; k < setup.system.variables; ++k) {
      if (std::isfinite(root_mean_square(done.last(k)))) continue;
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
    const Sample theirs = setup.sample(run.inputs, run.expected, run.units);
    StatisticalTests tests;
    verdict.add(check_early(setup, ours, theirs));
    compare_ensembles(tests, setup, ours, theirs);
    conclude(setup, setup.sample(run.inputs, run.outputs, Units(setup.ensemble.count())), run.known,
             tests, verdict);
  });
}

}  // namespace reprise::harness::sde_adapter
