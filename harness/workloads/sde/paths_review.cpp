// Whether an ensemble's means are stationary, its errors sound, and its step short enough.
#include "harness/workloads/sde/paths.hpp"
#include "reference/sde/passage.hpp"
#include "reference/sde/steps.hpp"
#include "reference/sde/trials.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using sde::Sample;
using std::int64_t;

// Past this, FP32 rounds t by a tenth of a step.
constexpr int64_t most_steps_of_single_time = 1 << 21;
constexpr double least_noticed_error = 0.002;  // Of the distance moved.
constexpr int64_t least_steps_to_halve = 64;
constexpr double xorshift_period = 0x1p32;
constexpr double least_steps_to_passage = 20;
constexpr double noticed_early_stops = 0.1;  // Of the paths.

// The same paths and outputs, for trials of another system.
Sample with_system(const Sample& sample, const sde::System& system) {
  return {system, sample.ensemble, sample.inputs, sample.outputs, sample.paths};
}

std::string place_of(const Paths& setup, const Sample& member) {
  return setup.scan.empty() ? "" : fmt::format(" at point {} of the scan", member.member());
}

void review_steps(const Paths& setup, const Sample& done, Review& review) {
  const auto doubt_dtype = [&](const std::string& lost) {
    review.doubts.push_back({fmt::format("FP32 loses {}; set dtype=f64, or use units near 1", lost),
                             "dtype",
                             {{"dtype", "f64"}},
                             2});
  };
  if (const auto k = first_lost_to_rounding(done))
    doubt_dtype("the motion of " + setup.variables[*k]);
  if (setup.is_single() && setup.system.uses_time() && setup.steps > most_steps_of_single_time)
    doubt_dtype("the digits of t");

  // A step's relative error is about that of the means, so an unset dt keeps it under their noise.
  const double noise = 0.3 / std::sqrt(static_cast<double>(setup.paths));
  const double share = setup.is_dt_free()
                           ? std::clamp(noise, least_noticed_error, sde::noticed_error)
                           : sde::noticed_error;
  if (const auto k = first_unresolved(done, share)) {
    review.doubts.push_back(setup.doubt_dt(fmt::format(
        "halving dt changes a step of {} by over {:.2g}%", setup.variables[*k], 100 * share)));
  }
}

Doubt doubt_tails(const Paths& setup, const Sample& member, const std::string& name,
                  double carrying) {
  // A scan is for its drifts.
  return {
      fmt::format("{} has heavy tails{}: about {:.0f} paths carry its variance, which is likely "
                  "too low, as are the errors; raise paths, or follow its logarithm",
                  name, place_of(setup, member), std::ceil(carrying)),
      setup.scan.empty() ? "" : "scan"};
}

void review_tails(const Paths& setup, const Sample& member, Review& review) {
  for (int k = setup.system.period > 0 ? 1 : 0; k < setup.system.variables; ++k) {
    if (const std::optional<double> carrying = member.few_carrying_paths(k))
      return review.doubts.push_back(doubt_tails(setup, member, setup.variables[k], *carrying));
  }
}

void review_drift(const Paths& setup, const Sample& member, Review& review) {
  const std::optional<double> bias = member.transient();
  if (!bias) return;
  // A longer run cannot settle what speeds up without a potential, or is steered by t.
  const bool speeds_up = setup.system.period == 0 && *bias * member.transport().drift.value < 0;
  if (speeds_up || setup.system.uses_time()) {
    return review.warnings.push_back(
        fmt::format("the velocity changes with time{}, so drift is its mean up to t = {:g}",
                    place_of(setup, member), static_cast<double>(setup.steps) * setup.dt));
  }
  review.doubts.push_back(setup.doubt_warmup(
      fmt::format("the drift is not stationary{}: a transient adds {:.2g} or more to it",
                  place_of(setup, member), *bias)));
}

void review_diffusion(const Paths& setup, const Sample& member, Review& review) {
  const sde::Transport found = setup.transport(member);
  if (found.diffusion_bias == 0) return;
  const auto cause =
      fmt::format("a transient adds about {:.2g} to diffusion", found.diffusion_bias);
  if (member.gains_from_length(found)) return review.doubts.push_back(setup.doubt_length(cause));
  review.warnings.push_back(cause);
}

void review_passage_steps(const Paths& setup, const Sample& member, Review& review) {
  const sde::Passage found = passage_of(member);
  const auto at_once = static_cast<double>(std::ranges::count(found.times, 0));
  const double moved = static_cast<double>(found.times.size()) - at_once;
  bool is_coarse =
      moved > 0 && found.mean.value * (moved + at_once) / moved < least_steps_to_passage * setup.dt;
  if (at_once > noticed_early_stops * static_cast<double>(setup.paths)) {
    // The boundary was moved past their start, unless they stop at an endlessly short step too.
    sde::System unmoved = setup.system_at(0);
    unmoved.dt = setup.dt;
    is_coarse |= share_stopped_at_once(member) >
                 noticed_early_stops + share_stopped_at_once(with_system(member, unmoved));
    if (!is_coarse && moved == 0) {
      return review.warnings.push_back(
          fmt::format("stop_when holds at the start{}", place_of(setup, member)));
    }
  }
  if (!is_coarse) return;
  constexpr int64_t shortening = 4;
  const auto cause = fmt::format("the paths stop within a few steps{}", place_of(setup, member));
  const bool has_steps_to_spare =
      found.share.value == 1 &&
      2 * shortening * std::ranges::max(found.times) < static_cast<double>(setup.steps) * setup.dt;
  if (setup.given(setup.steps) || !has_steps_to_spare)
    return review.doubts.push_back(setup.doubt_dt(cause, shortening));
  review.doubts.push_back(
      {cause + "; lower dt", "dt", {{"dt", fmt::to_string(setup.dt / shortening)}}});
}

void review_passage_length(const Paths& setup, const Sample& member, Review& review) {
  const sde::Passage found = passage_of(member);
  const int64_t left = setup.paths - std::ssize(found.times);
  if (left == 0) {
    if (const auto carrying = member.few_carrying_paths(setup.moving_variables()))
      review.doubts.push_back(doubt_tails(setup, member, "the passage time", *carrying));
    return;
  }
  const double end = static_cast<double>(setup.steps) * setup.dt;
  const auto cause =
      fmt::format("{} of {} paths have not stopped by t = {:g}{}, and passage_time leaves them out",
                  left, setup.paths, end, place_of(setup, member));
  // A few stragglers may be slow. Of many, some would have come.
  constexpr int64_t many = 32;
  if (left < many || found.times.empty() || std::ranges::max(found.times) > end / 16)
    return review.doubts.push_back(setup.doubt_length(cause));
  review.doubts.push_back({cause + "; they may never stop, so set steps", "steps"});
}

std::optional<std::string> first_biased_passage(const Sample& fine, const Sample& coarse) {
  const sde::Passage ours = passage_of(fine);
  const sde::Passage theirs = passage_of(coarse);
  if (is_biased(fine.ensemble, ours.share, theirs.share, ours.share.value)) return "passed";
  if (is_biased(fine.ensemble, ours.mean, theirs.mean, ours.mean.value)) return "passage_time";
  return std::nullopt;
}

void review_dt(const Paths& setup, const Specimen& specimen, const Sample& done, Review& review) {
  if (!setup.is_dt_free() || setup.steps < least_steps_to_halve) return;
  Paths coarse = setup;
  coarse.double_dt();
  coarse.system = coarse.system_at(coarse.dt);
  const std::optional<Arrays> outputs = specimen.rerun(coarse, 0.5);
  if (!outputs || last.in(*outputs).first_non_finite())
    return review.doubts.push_back(setup.doubt_dt("there is no run at twice dt to compare with"));
  for (int64_t i = 0; i < setup.ensemble.members; ++i) {
    const Sample fine = done.of_member(i);
    const Sample other = coarse.sample(specimen.inputs, *outputs).of_member(i);
    if (const auto name = setup.system.has_clock ? first_biased_passage(fine, other)
                                                 : fine.first_biased(other, setup.variables))
      return review.doubts.push_back(
          setup.doubt_dt(fmt::format("doubling dt changes {}{}", *name, place_of(setup, fine))));
  }
}

}  // namespace

Review review_paths(const Paths& setup, const Specimen& specimen) {
  const Sample done = setup.sample(specimen.inputs, specimen.outputs, specimen.units);
  Review review;
  if (last.in(specimen).first_non_finite()) {
    if (const auto factor = stable_shortening(done))
      review.doubts = {setup.doubt_dt("the paths blow up", *factor)};
    return review;
  }
  // A path that has stopped would show no error of a step.
  review_steps(setup, with_system(done, setup.unstopped), review);
  // Each stops at the first member that it has a remark on.
  const auto remarks = [&] { return review.doubts.size() + review.warnings.size(); };
  for (const auto look : setup.system.has_clock
                             ? std::array{review_passage_steps, review_passage_length}
                             : std::array{review_tails, review_drift}) {
    const std::size_t before = remarks();
    for (int64_t i = 0; i < setup.ensemble.members && remarks() == before; ++i)
      look(setup, done.of_member(i), review);
  }
  if (setup.scan.empty() && !setup.system.has_clock)
    review_diffusion(setup, done.of_member(0), review);
  if (review.doubts.empty()) review_dt(setup, specimen, done, review);
  const double draws =
      static_cast<double>(setup.ensemble.count()) * static_cast<double>(setup.steps);
  if (setup.generator == sde::Generator::xorshift && draws > xorshift_period / 10)
    review.warnings.emplace_back(
        "the xorshift's one cycle is shared by many paths, so the errors are too small");
  return review;
}

}  // namespace reprise::harness::sde_adapter
