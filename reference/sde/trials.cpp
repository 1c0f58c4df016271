#include "reference/sde/trials.hpp"

#include <cmath>
#include <numeric>

#include "reference/sde/serial.hpp"

namespace reprise::sde {
namespace {

using std::int64_t;

constexpr int64_t trial_paths = 64;
constexpr int64_t precision_steps = 8;
constexpr int64_t stability_steps = 500;
constexpr int64_t most_shortening = 256;
constexpr double runaway = 1e30;
constexpr double period_error = 1e-3;  // Of the distance moved.

// In FP64, from these states. Of a scan, each path is a member, so that it keeps its own constants.
struct Trial {
  Trial(const Sample& sample, const double* states)
      : system(sample.system), members(sample.ensemble.members == 1 ? 1 : trial_paths) {
    const auto path = [&](int64_t i) {
      return sample.paths[i * std::ssize(sample.paths) / trial_paths];
    };
    for (int k = 0; k <= system.variables; ++k) {
      const double* rows = k < system.variables ? states : sample.inputs.start;
      for (int64_t i = 0; i < trial_paths; ++i)
        start.push_back(rows[k * sample.ensemble.count() + path(i)]);
    }
    for (int64_t i = 0; i < members; ++i) {
      const double* own =
          sample.inputs.constants + path(i) / sample.ensemble.paths * system.constants();
      constants.insert(constants.end(), own, own + system.constants());
    }
    system.drift.precision = system.noise.precision = jit::Precision::f64;
  }

  // (variables, paths)
  Numbers moves(int64_t steps) const {
    Numbers last(system.variables * trial_paths);
    Numbers early = last;
    Numbers settled(trial_paths);
    Numbers moments(4 * last.size());
    const reference::PathSolver solver(system, {members, trial_paths / members, steps});
    solver({start.data(), constants.data()},
           {early.data(), settled.data(), last.data(), moments.data()});
    return difference(last, start);
  }

  System system;
  int64_t members;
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
  const Numbers gaps = difference(got, expected);
  for (int k = 0; k < std::ssize(got) / trial_paths; ++k) {
    if (length_of(gaps, k) > share * std::max(length_of(expected, k), length_of(least, k)))
      return k;
  }
  return std::nullopt;
}

// A path at rest moves by next to nothing, so its mean step over the run is a floor.
Numbers mean_steps(const Sample& sample) {
  Numbers steps = difference(Trial(sample, sample.outputs.last).start,
                             Trial(sample, sample.inputs.start).start);
  for (double& step : steps) step /= static_cast<double>(sample.ensemble.steps);
  return steps;
}

}  // namespace

bool is_periodic(const System& system, const Ensemble& ensemble, const Inputs& inputs) {
  Sample sample{system, ensemble, inputs, {}, std::vector<int64_t>(trial_paths)};
  for (int64_t i = 0; i < trial_paths; ++i) sample.paths[i] = i * ensemble.count() / trial_paths;
  Trial trial(sample, inputs.start);
  trial.system.period = 0;
  // The odd offset keeps them off a formula's jumps.
  const auto moves_in_turn = [&](double turn) {
    for (int64_t i = 0; i < trial_paths; ++i)
      trial.start[i] = system.period * (turn + (static_cast<double>(i) + 0.3719) / trial_paths);
    return trial.moves(1);
  };
  const Numbers first = moves_in_turn(-1);
  return !first_apart(moves_in_turn(0), first, period_error,
                      Numbers(first.size(), 1e-12 * system.period));
}

std::optional<int64_t> stable_shortening(const Sample& sample) {
  Trial trial(sample, sample.inputs.start);
  const int64_t steps = std::min(sample.ensemble.steps, stability_steps);
  for (int64_t factor = 1; factor <= most_shortening; factor *= 2, trial.system.dt /= 2) {
    if (std::ranges::all_of(trial.moves(factor * steps),
                            [](double move) { return std::abs(move) < runaway; }))
      return factor == 1 ? std::nullopt : std::optional(factor);
  }
  return std::nullopt;
}

std::optional<int> first_lost_to_rounding(const Sample& sample) {
  if (sample.system.drift.precision == jit::Precision::f64) return std::nullopt;
  for (const double* states :
       std::array<const double*, 2>{sample.inputs.start, sample.outputs.last}) {
    const Trial exact(sample, states);
    Trial rounded = exact;
    rounded.system = sample.system;
    if (const auto k = first_apart(rounded.moves(precision_steps), exact.moves(precision_steps),
                                   noticed_error, mean_steps(sample)))
      return k;
  }
  return std::nullopt;
}

std::optional<int> first_unresolved(const Sample& sample, double share) {
  Trial trial(sample, sample.outputs.last);
  trial.system.noise.code = {jit::Instruction{}};
  std::ranges::fill(trial.system.noise.results, 0);
  const Numbers whole = trial.moves(1);
  trial.system.dt /= 2;
  return first_apart(whole, trial.moves(2), share, mean_steps(sample));
}

double share_stopped_at_once(const Sample& sample) {
  const Trial trial(sample, sample.inputs.start);
  const Numbers moves = trial.moves(1);
  // SRK2 gives half a step to a path that meets it at the step's end.
  const auto stopped = std::count_if(moves.end() - trial_paths, moves.end(),
                                     [&](double time) { return time > 0.75 * trial.system.dt; });
  return static_cast<double>(stopped) / trial_paths;
}

}  // namespace reprise::sde
