// Whether an ensemble's means are stationary, its errors sound, and its step short enough.
#include <fmt/format.h>

#include <cmath>

#include "harness/workloads/sde/paths.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;
using Numbers = std::vector<double>;

// A false doubt only lengthens a run, so it may come often.
constexpr double runs_per_false_transient = 300;
// Of the distance travelled; and for paths that are all alike, of the measured move.
constexpr double negligible_transient = 1e-4;
constexpr double negligible_without_scatter = 1e-3;
// A variance that rests on fewer paths has an error that is itself far too small in most runs.
constexpr double heavy_kurtosis = 20;
constexpr double least_carrying_paths = 50;
constexpr double negligible_scatter = 1e-5;
constexpr int64_t least_steps_to_halve = 64;
// D t, in squared periods, that the motion within a well does not reach.
constexpr double least_spread = 0.002;
constexpr int64_t enough_steps_for_diffusion = 32000;
constexpr double ballistic_shortfall = 0.09;  // Free flight has 1/8, however long the run.
constexpr double xorshift_period = 0x1p32;

// One point of a scan.
class Member {
 public:
  Member(const Paths& setup, const Arrays& outputs, int64_t member)
      : setup_(setup),
        outputs_(outputs),
        member_(member),
        paths_(paths_of(Units(setup.ensemble.paths), member * setup.ensemble.paths)) {}

  Numbers values(const Array& array, int variable = 0) const {
    return pick(setup_, array, variable, paths_);
  }
  Numbers last(int variable = 0) const { return values(outputs_.at("final"), variable); }
  Transport transport() const { return transport_of(setup_, outputs_, paths_); }

  // Whether its scatter at the end is more than rounding, or than the last trace of an earlier one.
  bool is_scattered(int variable) const {
    const int64_t row = 2 * setup_.system.variables;
    const int64_t frames = setup_.ensemble.frames + 1;
    const auto moments =
        outputs_.at("moments").values<double>().subspan(member_ * frames * row, frames * row);
    double largest = 0;
    for (int64_t frame = 0; frame < frames; ++frame)
      largest = std::max(largest, moments[frame * row + 2 * variable + 1]);
    const auto end = moments.last(row).subspan(2 * variable);
    return end[1] > negligible_scatter * std::max(largest, negligible_scatter * end[0] * end[0]);
  }

  std::string place() const {
    return setup_.scan.empty() ? "" : fmt::format(" at point {} of the scan", member_);
  }

  // What the first measured steps add to the drift, if they differ from the later ones.
  std::optional<double> transient(const Arrays& inputs) const {
    const sde::Ensemble& ensemble = setup_.ensemble;
    if (ensemble.probe == ensemble.warmup) return std::nullopt;
    const double share = static_cast<double>(ensemble.probe - ensemble.warmup) /
                         static_cast<double>(ensemble.steps - ensemble.probe);
    const Numbers probed = values(outputs_.at("probed"));
    const Numbers later = difference(last(), probed);
    Numbers excess = difference(probed, values(outputs_.at("settled")));
    for (std::size_t i = 0; i < excess.size(); ++i) excess[i] -= share * later[i];

    const Estimate found = mean_of(excess);
    const double negligible =
        negligible_transient * root_mean_square(difference(last(), values(inputs.at("start"))));
    const bool is_seen =
        found.error > 0
            ? differ(found, {}, runs_per_false_transient * static_cast<double>(ensemble.members))
            : std::abs(found.value) > negligible_without_scatter * root_mean_square(later);
    if (!is_seen || std::abs(found.value) <= negligible) return std::nullopt;
    return found.value / setup_.measured_time();
  }

 private:
  const Paths& setup_;
  const Arrays& outputs_;
  int64_t member_;
  std::vector<int64_t> paths_;
};

void review_tails(const Paths& setup, const Member& member, Review& review) {
  for (int k = setup.system.period > 0 ? 1 : 0; k < setup.system.variables; ++k) {
    if (!member.is_scattered(k)) continue;
    const double kurtosis = kurtosis_of(member.last(k));
    const double carrying = static_cast<double>(setup.ensemble.paths) / kurtosis;
    if (!(kurtosis > heavy_kurtosis && carrying < least_carrying_paths)) continue;
    // A scan is for its drifts.
    review.doubts.push_back(
        {fmt::format("{} has heavy tails{}: about {:.0f} paths carry its variance, which is likely "
                     "too low, as are the errors; raise paths, or follow its logarithm",
                     setup.variables[k], member.place(), std::ceil(carrying)),
         setup.scan.empty() ? "" : "scan"});
    return;
  }
}

void review_drift(const Paths& setup, const Member& member, const Arrays& inputs, Review& review) {
  const std::optional<double> bias = member.transient(inputs);
  if (!bias) return;
  // A longer run cannot settle what speeds up without a potential, or is steered by t.
  const bool speeds_up = setup.system.period == 0 && *bias * member.transport().drift.value < 0;
  if (speeds_up || setup.system.uses_time()) {
    return review.warnings.push_back(
        fmt::format("the velocity changes with time{}, so drift is its mean up to t = {:g}",
                    member.place(), static_cast<double>(setup.ensemble.steps) * setup.dt));
  }
  review.doubts.push_back(doubt_warmup(
      setup, fmt::format("the drift is not stationary{}: a transient adds {:.2g} or more to it",
                         member.place(), *bias)));
}

void review_diffusion(const Paths& setup, const Member& member, Review& review) {
  const auto [drift, diffusion, bias] = member.transport();
  if (bias == 0) return;
  const std::string cause = fmt::format("a transient adds about {:.2g} to diffusion", bias);
  const double noise = std::sqrt(std::max(0.0, diffusion.error * diffusion.error - bias * bias));
  // Without noise, or in a well that no path has left, no run is long enough. The error shows it.
  const bool is_ballistic = bias < -ballistic_shortfall * diffusion.value;
  const bool can_diffuse =
      diffusion.value - bias > 3 * noise &&
      (setup.ensemble.steps < enough_steps_for_diffusion || is_ballistic) &&
      diffusion.value * setup.measured_time() > least_spread * std::pow(setup.system.period, 2);
  if (can_diffuse) {
    review.doubts.push_back(doubt_length(setup, cause));
  } else {
    review.warnings.push_back(cause);
  }
}

std::optional<std::string> first_biased(const Paths& setup, const Member& fine,
                                        const Member& coarse) {
  const Estimate drift = fine.transport().drift;
  const double speed =
      std::max(std::abs(drift.value), root_mean_square(fine.last()) / setup.measured_time());
  if (is_biased(setup, drift, coarse.transport().drift, speed)) return "drift";
  for (int k = 0; k < setup.system.variables; ++k) {
    const Numbers values = fine.last(k);
    const double size = root_mean_square(values);
    if (is_biased(setup, mean_of(values), mean_of(coarse.last(k)), size))
      return "mean_" + setup.variables[k];
    const Estimate variance = variance_of_any(values);
    if (is_biased(setup, variance, variance_of_any(coarse.last(k)),
                  variance.value + 1e-6 * size * size))
      return "variance_" + setup.variables[k];
  }
  return std::nullopt;
}

void review_dt(const Paths& setup, const Specimen& specimen, const PathsVariant& problem_of,
               Review& review) {
  if (setup.given.contains("dt") || setup.given.contains("steps") ||
      setup.ensemble.steps < least_steps_to_halve)
    return;
  Paths coarse = setup;
  coarse.double_dt();
  coarse.system.dt = coarse.dt;
  const std::optional<Arrays> outputs = specimen.rerun(*problem_of(coarse), 0.5);
  if (!outputs || outputs->at("final").first_non_finite())
    return review.doubts.push_back(doubt_dt(setup, "there is no run at twice dt to compare with"));
  for (int64_t i = 0; i < setup.ensemble.members; ++i) {
    const Member fine(setup, specimen.outputs, i);
    if (const auto name = first_biased(setup, fine, Member(coarse, *outputs, i)))
      return review.doubts.push_back(
          doubt_dt(setup, fmt::format("doubling dt changes {}{}", *name, fine.place())));
  }
}

}  // namespace

Review review_paths(const Paths& setup, const Specimen& specimen, const PathsVariant& problem_of) {
  const sde::Ensemble& ensemble = setup.ensemble;
  if (specimen.outputs.at("final").first_non_finite()) return {try_shorter_steps(setup, specimen)};
  Review review{try_steps(setup, specimen)};
  const auto for_members = [&](const auto& look) {
    const std::size_t before = review.doubts.size() + review.warnings.size();
    for (int64_t i = 0;
         i < ensemble.members && review.doubts.size() + review.warnings.size() == before; ++i)
      look(Member(setup, specimen.outputs, i));
  };
  for_members([&](const Member& member) { review_tails(setup, member, review); });
  for_members([&](const Member& member) { review_drift(setup, member, specimen.inputs, review); });
  if (setup.scan.empty()) review_diffusion(setup, Member(setup, specimen.outputs, 0), review);
  if (review.doubts.empty()) review_dt(setup, specimen, problem_of, review);
  if (setup.system.generator == sde::Generator::xorshift &&
      setup.work().amount > xorshift_period / 10)
    review.warnings.emplace_back(
        "the xorshift's one cycle is shared by many paths, so the errors are too small");
  return review;
}

}  // namespace reprise::harness::sde_adapter
