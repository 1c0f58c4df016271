// Short runs of a few paths, which find what both sides would get wrong alike.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "harness/workloads/sde/paths.hpp"
#include "reference/sde/serial.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;
using Numbers = std::vector<double>;

constexpr int64_t trial_paths = 64;
constexpr int64_t precision_steps = 8;
// Past this, FP32 rounds t by a tenth of a step.
constexpr int64_t most_steps_of_single_time = 1 << 21;
constexpr int64_t stability_steps = 500;
constexpr int64_t most_shortening = 256;
constexpr double runaway = 1e30;
// Shares of the distance moved.
constexpr double noticed_error = 0.05;
constexpr double least_noticed_error = 0.002;
constexpr double period_error = 1e-3;

// Each path is a member, so that it keeps its own constants.
struct Trial {
  Trial(const Paths& setup, const Arrays& inputs, std::span<const int64_t> paths,
        const Array& states)
      : system(setup.system) {
    const auto path = [&](int64_t i) { return paths[i * std::ssize(paths) / trial_paths]; };
    for (int k = 0; k <= system.variables; ++k) {
      const auto rows = (k < system.variables ? states : inputs.at("start")).values<double>();
      for (int64_t i = 0; i < trial_paths; ++i)
        start.push_back(rows[k * setup.ensemble.count() + path(i)]);
    }
    for (int64_t i = 0; i < trial_paths; ++i) {
      const auto own = setup.constants.values<double>().subspan(
          path(i) / setup.ensemble.paths * system.constants(), system.constants());
      constants.insert(constants.end(), own.begin(), own.end());
    }
    system.drift.precision = system.noise.precision = jit::Precision::f64;
  }

  // (variables, paths)
  Numbers moves(int64_t steps) const {
    Numbers last(system.variables * trial_paths);
    Numbers early = last;
    Numbers settled(trial_paths);
    Numbers moments(4 * last.size());
    reference::integrate_paths(system, {trial_paths, 1, steps}, {start.data(), constants.data()},
                               paths_of(Units(trial_paths)),
                               {early.data(), settled.data(), last.data(), moments.data()});
    std::ranges::transform(last, start, last.begin(), std::minus());
    return last;
  }

  sde::System system;
  Numbers start;
  Numbers constants;
};

double length_of(const Numbers& values, int variable) {
  const auto row = values.begin() + variable * trial_paths;
  return std::accumulate(row, row + trial_paths, 0.0,
                         [](double sum, double value) { return std::hypot(sum, value); });
}

// The first variable whose moves differ by more than this share of their size, or of `least`.
std::optional<int> first_apart(const Numbers& got, const Numbers& expected, double share,
                               const Numbers& least) {
  Numbers gaps(got.size());
  std::ranges::transform(got, expected, gaps.begin(), std::minus());
  for (int k = 0; k < std::ssize(got) / trial_paths; ++k) {
    if (length_of(gaps, k) > share * std::max(length_of(expected, k), length_of(least, k)))
      return k;
  }
  return std::nullopt;
}

}  // namespace

void require_periodic(const Paths& setup, const Arrays& inputs) {
  const double period = setup.system.period;
  if (period == 0 || setup.model != "formula") return;
  std::vector<int64_t> paths(trial_paths);
  for (int64_t i = 0; i < trial_paths; ++i) paths[i] = i * setup.ensemble.count() / trial_paths;
  Trial trial(setup, inputs, paths, inputs.at("start"));
  trial.system.period = 0;
  // The odd offset keeps them off a formula's jumps.
  const auto moves_in_turn = [&](double turn) {
    for (int64_t i = 0; i < trial_paths; ++i)
      trial.start[i] = period * (turn + (static_cast<double>(i) + 0.3719) / trial_paths);
    return trial.moves(1);
  };
  const Numbers first = moves_in_turn(-1);
  if (first_apart(moves_in_turn(0), first, period_error, Numbers(first.size(), 1e-12 * period))) {
    throw InputError(fmt::format("the formulas do not repeat when {} grows by period, {:g}",
                                 setup.variables[0], period));
  }
}

std::vector<Doubt> try_shorter_steps(const Paths& setup, const Specimen& specimen) {
  Trial trial(setup, specimen.inputs, paths_of(specimen.units), specimen.inputs.at("start"));
  const int64_t steps = std::min(setup.ensemble.steps, stability_steps);
  for (int64_t factor = 1; factor <= most_shortening; factor *= 2, trial.system.dt /= 2) {
    if (!std::ranges::all_of(trial.moves(factor * steps),
                             [](double move) { return std::abs(move) < runaway; }))
      continue;
    if (factor == 1) break;
    return {doubt_dt(setup, "the paths blow up", factor)};
  }
  return {};
}

std::vector<Doubt> try_steps(const Paths& setup, const Specimen& specimen) {
  std::vector<Doubt> doubts;
  const std::vector<int64_t> paths = paths_of(specimen.units);
  const Trial first(setup, specimen.inputs, paths, specimen.inputs.at("start"));
  Trial last(setup, specimen.inputs, paths, specimen.outputs.at("final"));
  // A path at rest moves by next to nothing, so its mean step over the run is a floor.
  Numbers mean_steps(first.start.size());
  std::ranges::transform(last.start, first.start, mean_steps.begin(), [&](double to, double from) {
    return (to - from) / static_cast<double>(setup.ensemble.steps);
  });

  const auto doubt_dtype = [&](const std::string& lost) {
    doubts.push_back({fmt::format("FP32 loses {}; set dtype=f64, or use units near 1", lost),
                      "dtype",
                      {{"dtype", "f64"}},
                      2});
  };
  for (const Trial* trial : {&first, &std::as_const(last)}) {
    if (!setup.is_single() || !doubts.empty()) break;
    Trial single = *trial;
    single.system = setup.system;
    if (const auto k = first_apart(single.moves(precision_steps), trial->moves(precision_steps),
                                   noticed_error, mean_steps))
      doubt_dtype("the motion of " + setup.variables[*k]);
  }
  if (setup.is_single() && setup.system.uses_time() &&
      setup.ensemble.steps > most_steps_of_single_time)
    doubt_dtype("the digits of t");

  last.system.noise.code = {jit::Instruction{}};
  std::ranges::fill(last.system.noise.results, 0);
  const Numbers whole = last.moves(1);
  last.system.dt /= 2;
  // A step's relative error is about that of the means, so an unset dt keeps it under their noise.
  const double noise = 0.3 / std::sqrt(static_cast<double>(setup.ensemble.paths));
  const double share = setup.given.contains("dt") || setup.given.contains("steps")
                           ? noticed_error
                           : std::clamp(noise, least_noticed_error, noticed_error);
  if (const auto k = first_apart(whole, last.moves(2), share, mean_steps)) {
    doubts.push_back(doubt_dt(setup, fmt::format("halving dt changes a step of {} by over {:.2g}%",
                                                 setup.variables[*k], 100 * share)));
  }
  return doubts;
}

}  // namespace reprise::harness::sde_adapter
