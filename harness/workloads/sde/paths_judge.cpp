#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/sde/paths.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;
using Numbers = std::vector<double>;

// After eight steps, in units of a variable's size. In FP32 the fast logarithm sets it: near 1 it
// is wrong by 2^-22, and the normal number by the root of that.
constexpr double single_limit = 0x1p-11;
constexpr double double_limit = 0x1p-40;
// A standard error that stands for rounding, relative to the distance travelled.
constexpr double ensemble_rounding = 1e-4;
// A user's formula may jump, and a path that lies on the jump may take either side.
constexpr double formula_outliers = 0.01;
// Of `diffusion`. A shortfall is seen only in part, as the velocity is slow to forget itself.
constexpr double noticed_excess = 0.1;
constexpr double noticed_shortfall = 0.04;
constexpr double runs_per_false_shortfall = 1e4;

const double* last_moments(const Paths& setup, const Arrays& outputs, int64_t member,
                           int variable) {
  const int64_t frame = (member + 1) * (setup.ensemble.frames + 1) - 1;
  return &outputs.at("moments").values<double>()[(frame * setup.system.variables + variable) * 2];
}

Check check_early(const Paths& setup, const Evidence& evidence, std::span<const int64_t> paths) {
  std::vector<std::pair<double, int64_t>> errors(paths.size());
  for (int k = 0; k < setup.system.variables; ++k) {
    const Numbers got = pick(setup, evidence.outputs.at("early"), k, paths);
    const Numbers expected = pick(setup, evidence.expected->at("early"), k, paths);
    const double size =
        std::max(root_mean_square(expected),
                 root_mean_square(pick(setup, evidence.inputs.at("start"), k, paths)));
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const double error = got[i] == expected[i] ? 0
                                                 : std::abs(got[i] - expected[i]) /
                                                       std::max(size, std::abs(expected[i]));
      errors[i] = {std::isnan(error) ? INFINITY : std::max(errors[i].first, error), paths[i]};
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
Check check_moments(const Paths& setup, const Arrays& outputs, std::span<const int64_t> paths) {
  const sde::Ensemble& ensemble = setup.ensemble;
  double worst = 0;
  while (!paths.empty()) {
    const int64_t member = paths[0] / ensemble.paths;
    const auto own =
        paths.first(std::ranges::lower_bound(paths, (member + 1) * ensemble.paths) - paths.begin());
    for (int k = 0; k < setup.system.variables; ++k) {
      const Numbers values = pick(setup, outputs.at("final"), k, own);
      const double* moments = last_moments(setup, outputs, member, k);
      const double size = std::max(root_mean_square(values), 1e-150);
      const double error =
          std::abs(mean_of(values).value - moments[0]) / size +
          std::abs((moments[1] + moments[0] * moments[0]) / size / size - (size > 1e-150 ? 1 : 0));
      if (!(error <= worst) && !std::isnan(worst)) worst = error;
    }
    paths = paths.subspan(own.size());
  }
  return check_bound("moments", Against::oracle, worst,
                     {roundoff_of(DType::f64) * 8 * static_cast<double>(ensemble.paths + 8), 1,
                      "those of the final states, but for the roundings of two sums"},
                     "the last frame's moments are not those of the final states");
}

// Both sides take the same paths with the same noise, so the tests are on each path's difference.
// They are sharp while the paths stay together, and still hold once chaos has parted them.
void compare_ensembles(StatisticalTests& tests, const Paths& setup, const Evidence& evidence,
                       std::span<const int64_t> paths) {
  for (int k = 0; k < setup.system.variables; ++k) {
    Numbers got = pick(setup, evidence.outputs.at("final"), k, paths);
    Numbers expected = pick(setup, evidence.expected->at("final"), k, paths);
    const Numbers moves = difference(expected, pick(setup, evidence.inputs.at("start"), k, paths));
    const double rounding = ensemble_rounding * root_mean_square(moves);
    const auto test = [&](const std::string& what, std::optional<double> margin, bool can) {
      const Subject subject{what + " of " + setup.variables[k], Against::reference, margin};
      if (!can) return tests.too_short(subject);
      Estimate ours = mean_of(difference(got, expected));
      ours.value = mean_of(got).value;
      tests.means(subject, ours, {mean_of(expected).value, rounding});
    };
    // About its own member's mean, so that a scan's trend is not taken for scatter.
    const auto scatter = [&](Numbers values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = std::abs(values[i] - *last_moments(setup, *evidence.expected,
                                                       paths[i] / setup.ensemble.paths, k));
      }
      return values;
    };
    // Paths that are all alike are one sample.
    const bool has_scatter = mean_of(scatter(expected)).value > rounding;
    test("mean", k == 0 ? setup.margin : std::nullopt, has_scatter);
    got = scatter(got);
    expected = scatter(expected);
    test("spread", std::nullopt, has_scatter);
  }
}

void require_finite(const Paths& setup, const Arrays& outputs, std::span<const int64_t> paths) {
  for (int k = 0; k < setup.system.variables; ++k) {
    if (std::isfinite(root_mean_square(pick(setup, outputs.at("final"), k, paths)))) continue;
    throw InputError(
        fmt::format("{} is not finite on some paths: they blow up, or leave a function's domain. "
                    "Try a lower dt, or guard the formula, as in sqrt(max(x, 0))",
                    setup.variables[k]));
  }
}

}  // namespace

Numbers pick(const Paths& setup, const Array& array, int variable, std::span<const int64_t> paths) {
  const double* row = array.values<double>().data() + variable * setup.ensemble.count();
  Numbers picked(paths.size());
  std::ranges::transform(paths, picked.begin(), [=](int64_t path) { return row[path]; });
  return picked;
}

double root_mean_square(const Numbers& values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

Numbers difference(Numbers values, const Numbers& others) {
  std::ranges::transform(values, others, values.begin(), std::minus());
  return values;
}

std::vector<int64_t> paths_of(const Units& units, int64_t first) {
  std::vector<int64_t> paths(units.size());
  for (int64_t i = 0; i < units.size(); ++i) paths[i] = first + units[i];
  return paths;
}

Transport transport_of(const Paths& setup, const Arrays& outputs, std::span<const int64_t> paths) {
  const Numbers moves = difference(pick(setup, outputs.at("final"), 0, paths),
                                   pick(setup, outputs.at("settled"), 0, paths));
  const auto per = [](Estimate estimate, double time) {
    return Estimate{estimate.value / time, estimate.error / time, estimate.freedom};
  };
  Transport transport{per(mean_of(moves), setup.measured_time()),
                      per(variance_of_any(moves), 2 * setup.measured_time())};
  const double probed_time =
      static_cast<double>(setup.ensemble.probe - setup.ensemble.warmup) * setup.dt;
  if (!setup.system.can_diffuse() || probed_time == 0) return transport;

  // The variance grows as 2 D t + c, so two times give the part that c has in the estimate.
  Estimate& diffusion = transport.diffusion;
  const Numbers first_moves = difference(pick(setup, outputs.at("probed"), 0, paths),
                                         pick(setup, outputs.at("settled"), 0, paths));
  const Estimate first = per(variance_of_any(first_moves), 2 * probed_time);
  const double bias =
      (first.value - diffusion.value) * probed_time / (setup.measured_time() - probed_time);
  const bool is_excess = bias > std::max(noticed_excess * diffusion.value, 2 * diffusion.error);
  const bool is_shortfall = -bias > noticed_shortfall * diffusion.value &&
                            differ(first, diffusion, runs_per_false_shortfall);
  if (is_excess || is_shortfall) transport.diffusion_bias = bias;
  if (!setup.given.contains("steps"))
    diffusion.error = std::hypot(diffusion.error, transport.diffusion_bias);
  return transport;
}

Verdict judge_paths(const Paths& setup, const Evidence& evidence) {
  const std::vector<int64_t> compared = paths_of(evidence.units);
  const std::vector<int64_t> done =
      evidence.expected == nullptr ? compared : paths_of(Units(setup.ensemble.count()));
  Verdict verdict;
  StatisticalTests tests;
  if (evidence.expected == nullptr) {
    require_finite(setup, evidence.outputs, done);
  } else {
    verdict.checks.push_back(check_early(setup, evidence, compared));
    compare_ensembles(tests, setup, evidence, compared);
  }
  verdict.checks.push_back(check_moments(setup, evidence.outputs, done));

  if (setup.scan.empty()) {
    const auto [drift, diffusion, bias] = transport_of(setup, evidence.outputs, done);
    test_known(tests, setup, evidence.known, "drift", drift);
    verdict.observables = {{"drift", lattice_adapter::observed(drift)},
                           {"diffusion", lattice_adapter::observed(diffusion)}};
    for (int k = 0; k < setup.system.variables; ++k) {
      const Numbers values = pick(setup, evidence.outputs.at("final"), k, done);
      verdict.observables["mean_" + setup.variables[k]] =
          lattice_adapter::observed(mean_of(values));
      verdict.observables["variance_" + setup.variables[k]] =
          lattice_adapter::observed(variance_of_any(values));
    }
  }
  std::ranges::move(tests.checks(), std::back_inserter(verdict.checks));
  return verdict;
}

}  // namespace reprise::harness::sde_adapter
