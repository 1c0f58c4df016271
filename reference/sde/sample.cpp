#include "reference/sde/sample.hpp"

#include <cmath>
#include <numeric>

#include "reference/sde/steps.hpp"

namespace reprise::sde {
namespace {

using std::int64_t;

// Of `diffusion`. A shortfall is seen only in part, as the velocity is slow to forget itself.
constexpr double noticed_excess = 0.1;
constexpr double noticed_shortfall = 0.04;
constexpr double runs_per_false_shortfall = 1e4;
// A false doubt only lengthens a run, so it may come often.
constexpr double runs_per_false_transient = 300;
// Of the distance travelled; and for paths that are all alike, of the measured move.
constexpr double negligible_transient = 1e-4;
constexpr double negligible_without_scatter = 1e-3;
// A variance that rests on fewer paths has an error that is itself far too small in most runs.
constexpr double heavy_kurtosis = 20;
constexpr double least_carrying_paths = 50;
constexpr double negligible_scatter = 1e-5;
// D t, in squared periods, that the motion within a well does not reach.
constexpr double least_spread = 0.002;
constexpr int64_t enough_steps_for_diffusion = 32000;
constexpr double ballistic_shortfall = 0.09;  // Free flight has 1/8, however long the run.

Estimate per(const Estimate& estimate, double time) {
  return {estimate.value / time, estimate.error / time, estimate.freedom};
}

// Fills `values`, which is used again because new memory costs more than the arithmetic.
const Numbers& of_each_path(const Sample& sample, Numbers& values, const auto& value_of) {
  values.resize(sample.paths.size());
  std::ranges::transform(sample.paths, values.begin(), value_of);
  return values;
}

auto move_between(const double* from, const double* to) {
  return [=](int64_t path) { return to[path] - from[path]; };
}

// Whether the scatter at the end is more than rounding, or than the last trace of an earlier one.
bool is_scattered(const Sample& sample, int variable) {
  double largest = 0;
  for (int64_t frame = 0; frame <= sample.ensemble.frames; ++frame)
    largest = std::max(largest, sample.moments(sample.member(), frame, variable)[1]);
  const auto end = sample.moments(sample.member(), sample.ensemble.frames, variable);
  return end[1] > negligible_scatter * std::max(largest, negligible_scatter * end[0] * end[0]);
}

}  // namespace

Numbers difference(Numbers values, const Numbers& others) {
  std::ranges::transform(values, others, values.begin(), std::minus());
  return values;
}

double root_mean_square(const Numbers& values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

Sample Sample::of_member(int64_t member) const {
  Sample own{system, ensemble, inputs, outputs, std::vector<int64_t>(ensemble.paths)};
  std::iota(own.paths.begin(), own.paths.end(), member * ensemble.paths);
  return own;
}

std::vector<Sample> Sample::by_member() const {
  std::vector<Sample> parts;
  for (auto first = paths.begin(); first != paths.end();) {
    const auto past =
        std::lower_bound(first, paths.end(), (*first / ensemble.paths + 1) * ensemble.paths);
    parts.push_back({system, ensemble, inputs, outputs, {first, past}});
    first = past;
  }
  return parts;
}

Numbers Sample::pick(const double* rows, int variable) const {
  const double* row = rows + variable * ensemble.count();
  Numbers picked(paths.size());
  std::ranges::transform(paths, picked.begin(), [=](int64_t path) { return row[path]; });
  return picked;
}

std::span<const double, 2> Sample::moments(int64_t member, int64_t frame, int variable) const {
  const int64_t row = member * (ensemble.frames + 1) + frame;
  return std::span<const double, 2>(outputs.moments + (row * system.variables + variable) * 2, 2);
}

Transport Sample::transport() const {
  // v = <dx> / t, and D = var(dx) / 2t
  Numbers moves;
  of_each_path(*this, moves, move_between(outputs.settled, outputs.last));
  Transport found{per(mean_of(moves), measured_time()),
                  per(variance_of_any(moves), 2 * measured_time())};
  const double probed_time = static_cast<double>(ensemble.probe - ensemble.warmup) * system.dt;
  if (!system.can_diffuse() || probed_time <= 0) return found;

  // The variance grows as 2 D t + c, so two times give the part that c has in the estimate.
  const Estimate& diffusion = found.diffusion;
  of_each_path(*this, moves, move_between(outputs.settled, outputs.probed));
  const Estimate first = per(variance_of_any(moves), 2 * probed_time);
  const double bias =
      (first.value - diffusion.value) * probed_time / (measured_time() - probed_time);
  const bool is_excess = bias > std::max(noticed_excess * diffusion.value, 2 * diffusion.error);
  const bool is_shortfall = -bias > noticed_shortfall * diffusion.value &&
                            differ(first, diffusion, runs_per_false_shortfall);
  if (is_excess || is_shortfall) found.diffusion_bias = bias;
  return found;
}

bool Sample::gains_from_length(const Transport& found) const {
  const auto& [drift, diffusion, bias] = found;
  const double noise = std::sqrt(std::max(0.0, diffusion.error * diffusion.error - bias * bias));
  const bool is_ballistic = bias < -ballistic_shortfall * diffusion.value;
  return diffusion.value - bias > 3 * noise &&
         (ensemble.steps < enough_steps_for_diffusion || is_ballistic) &&
         diffusion.value * measured_time() > least_spread * std::pow(system.period, 2);
}

std::optional<double> Sample::transient() const {
  if (ensemble.probe <= ensemble.warmup) return std::nullopt;
  const double share = static_cast<double>(ensemble.probe - ensemble.warmup) /
                       static_cast<double>(ensemble.steps - ensemble.probe);
  const auto earlier = move_between(outputs.settled, outputs.probed);
  const auto later = move_between(outputs.probed, outputs.last);
  Numbers values;
  const auto size_of = [&](const auto& move) {
    return root_mean_square(of_each_path(*this, values, move));
  };

  const Estimate found = mean_of(of_each_path(
      *this, values, [&](int64_t path) { return earlier(path) - share * later(path); }));
  const bool is_seen =
      found.error > 0
          ? differ(found, {}, runs_per_false_transient * static_cast<double>(ensemble.members))
          : std::abs(found.value) > negligible_without_scatter * size_of(later);
  if (!is_seen || std::abs(found.value) <=
                      negligible_transient * size_of(move_between(inputs.start, outputs.last)))
    return std::nullopt;
  return found.value / measured_time();
}

std::optional<double> Sample::few_carrying_paths(int variable) const {
  if (!is_scattered(*this, variable)) return std::nullopt;
  const double kurtosis = kurtosis_of(last(variable));
  const double carrying = static_cast<double>(paths.size()) / kurtosis;
  if (kurtosis > heavy_kurtosis && carrying < least_carrying_paths) return carrying;
  return std::nullopt;
}

std::optional<std::string> Sample::first_biased(const Sample& coarse,
                                                std::span<const std::string> names) const {
  const Estimate drift = transport().drift;
  const double speed = std::max(std::abs(drift.value), root_mean_square(last(0)) / measured_time());
  if (is_biased(ensemble, drift, coarse.transport().drift, speed)) return "drift";
  for (int k = 0; k < system.variables; ++k) {
    const Numbers values = last(k);
    const double size = root_mean_square(values);
    if (is_biased(ensemble, mean_of(values), mean_of(coarse.last(k)), size))
      return "mean_" + names[k];
    const Estimate variance = variance_of_any(values);
    if (is_biased(ensemble, variance, variance_of_any(coarse.last(k)),
                  variance.value + 1e-6 * size * size))
      return "variance_" + names[k];
  }
  return std::nullopt;
}

}  // namespace reprise::sde
