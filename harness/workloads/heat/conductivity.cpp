// The effective conductivity, by the Einstein relation.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "harness/workloads/heat/judge.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using heat::Position;
using std::int64_t;

// Of the finite-volume solution, when it is not asked for: a few seconds for each axis.
constexpr int64_t usual_voxels = 1 << 19;
constexpr int64_t usual_work = 400'000'000;
constexpr int64_t most_iterations = 6000;
constexpr double solver_accuracy = 1e-5;

constexpr int64_t least_walkers = 64;
// One walker's estimate has this relative variance, if its steps are Gaussian.
constexpr double gaussian_variance = 2.0 / windows + 4.0 / (windows - 1);
constexpr double negligible_bias = 0.005;
constexpr double significant = 4;
constexpr int64_t lengthening = 4;
// Opposite faces that differ this many times as often as neighbouring layers were not made to meet.
constexpr double seam_ratio = 3;

// The walkers' moves in each window.
class Moves {
 public:
  explicit Moves(const Hearing& hearing)
      : hearing_(hearing),
        start_(positions_in(hearing.evidence.inputs.at("start"))),
        path_(positions_in(hearing.evidence.outputs.at("path"))) {}

  // The sum of weights[lag] times the mean product of a move along a and one along b, lag apart.
  Estimate products(int a, int b, const std::array<double, 3>& weights) const {
    std::vector<double> by_walker(hearing_.walkers.size());
    for (int64_t i = 0; i < hearing_.walkers.size(); ++i) {
      const auto first = moves(hearing_.walkers[i], a);
      const auto second = moves(hearing_.walkers[i], b);
      for (int lag = 0; lag < 3; ++lag) {
        double sum = 0;
        for (int w = lag; w < windows; ++w)
          sum += first[w] * second[w - lag] + second[w] * first[w - lag];
        by_walker[i] += weights[lag] * sum / static_cast<double>(2 * (windows - lag));
      }
    }
    return mean_of(by_walker);
  }

 private:
  std::array<double, windows> moves(int64_t walker, int axis) const {
    std::array<double, windows> found{};
    double before = start_[walker][axis];
    for (int w = 0; w < windows; ++w) {
      const double after = path_[w * hearing_.setup.walkers + walker][axis];
      found[w] = after - std::exchange(before, after);
    }
    return found;
  }

  const Hearing& hearing_;
  const Position* start_;
  const Position* path_;
};

struct Means {
  double conducting = 0;  // The share of voxels that are no pores.
  double arithmetic = 0;
  double harmonic = 0;
};

Means means_of(const Hearing& hearing) {
  std::array<int64_t, 256> voxels{};
  for (const std::uint8_t phase : hearing.phases()) ++voxels[phase];
  Means means;
  double resistivity = 0;
  for (std::size_t i = 0; const auto& [k, capacity] : hearing.setup.conduction.materials) {
    const double share =
        static_cast<double>(voxels[i++]) / static_cast<double>(hearing.phases().size());
    means.conducting += share * capacity;
    means.arithmetic += share * k;
    if (share > 0) resistivity += k > 0 ? share / k : INFINITY;
  }
  means.harmonic = 1 / resistivity;
  return means;
}

struct Texture {
  double longest_chord =
      0;  // The mean length of a run of one phase, for the coarsest that conducts.
  bool has_seam = false;
};

Texture texture_along(const Hearing& hearing, int axis) {
  constexpr int64_t most_lines = 20000;
  const heat::Box& box = hearing.setup.box();
  const std::uint8_t* phases = hearing.phases().data();
  const int side = box.sides[axis];
  const int64_t stride = box.stride(axis);
  const int64_t lines = box.voxels() / side;
  std::array<double, 256> voxels{};
  std::array<double, 256> runs{};
  double seams = 0;
  double changes = 0;
  for (int64_t line = 0; line < lines; line += lines / most_lines | 1) {
    const std::uint8_t* first = phases + line / stride * stride * side + line % stride;
    ++runs[first[0]];
    seams += first[0] != first[(side - 1) * stride] ? 1 : 0;
    for (int at = 0; at < side; ++at) {
      ++voxels[first[at * stride]];
      if (at == 0 || first[at * stride] == first[(at - 1) * stride]) continue;
      ++runs[first[at * stride]];
      ++changes;
    }
  }
  Texture texture{.has_seam = seams * (side - 1) > seam_ratio * changes};
  for (std::size_t i = 0; changes > 0 && i < hearing.setup.phases.size(); ++i) {
    if (runs[i] > 0 && hearing.setup.conduction.materials[i].conductivity > 0)
      texture.longest_chord = std::max(texture.longest_chord, voxels[i] / runs[i]);
  }
  return texture;
}

std::optional<heat::Effective> solve(const Hearing& hearing, int axis) {
  const Setup& setup = hearing.setup;
  const int64_t voxels = setup.box().voxels();
  const bool is_asked_for = setup.finite_volume == "always";
  if (!is_asked_for && (setup.finite_volume == "never" || voxels > usual_voxels))
    return std::nullopt;
  return heat::effective_conductivity(
      setup.conduction, hearing.phases(), axis, setup.frame_steps,
      is_asked_for ? most_iterations : std::min(most_iterations, usual_work / voxels));
}

// A sample that has missed the long tail also shows too small an error.
void test(Hearing& hearing, const std::string& name, Estimate found, double expected) {
  const Subject subject{
      name, Against::oracle,
      hearing.walkers.size() == hearing.setup.walkers ? hearing.setup.margin : std::nullopt};
  if (hearing.walkers.size() < least_walkers) return hearing.tests.too_short(subject);
  found.error = std::max(
      found.error,
      expected * std::sqrt(gaussian_variance / static_cast<double>(hearing.walkers.size())));
  hearing.tests.means(subject, found,
                      {expected, solver_accuracy * expected + 1e-12 * hearing.setup.rate});
}

}  // namespace

// k = <C> (slope of the mean square displacement) / 2. From one window to two, that mean square
// grows by <d^2> + 2 <d d'> for successive moves d and d'.
void Judge::judge_conductivity(Hearing& hearing) {
  const int dimensions = setup_.box().dimensions;
  for (auto axis = static_cast<int>(effective_.size()); axis < dimensions; ++axis)
    effective_.push_back(solve(hearing, axis));
  const Moves moves(hearing);
  const Means means = means_of(hearing);
  const double to_k =
      means.conducting * dimensions * setup_.rate / static_cast<double>(setup_.frame_steps);
  auto& observables = hearing.verdict.observables;

  std::vector<std::string> too_high;
  bool has_seam = false;
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::string name = fmt::format("k_{}", axis_names[axis]);
    const Estimate k = moves.products(axis, axis, {to_k, 2 * to_k, 0});
    observables[name] = {k.value, k.error};
    for (int other = axis + 1; other < dimensions; ++other) {
      const Estimate cross = moves.products(axis, other, {to_k, 2 * to_k, 0});
      observables[name + axis_names[other]] = {cross.value, cross.error};
    }
    const Texture texture = texture_along(hearing, axis);
    has_seam |= texture.has_seam;

    if (const auto& exact = effective_[axis]) {
      observables[name + "_finite_volume"] = {exact->conductivity};
      test(hearing, name, k, exact->by_walk);
      const double bias = exact->by_walk - exact->conductivity;
      if (bias > negligible_bias * exact->conductivity + solver_accuracy * means.arithmetic)
        too_high.push_back(fmt::format("{} is too high by {:.2g}", name, bias));
      continue;
    }
    if (setup_.finite_volume == "always")
      hearing.warnings.push_back("the finite-volume solution did not converge for " + name);
    test(hearing, name + " within Wiener's bounds", k,
         std::max(means.harmonic, std::min(k.value, means.arithmetic)));
    const Estimate change = moves.products(axis, axis, {0, 0, 2 * to_k});
    const double reach = std::sqrt(moves.products(axis, axis, {1, 0, 0}).value);
    if (-change.value > std::max(significant * change.error, negligible_bias * k.value)) {
      too_high.push_back(name + " is still falling");
    } else if (reach < texture.longest_chord && k.value < significant * k.error &&
               means.conducting < 1) {
      hearing.warnings.push_back(name + " is zero within its error: no path may cross the pores");
    } else if (reach < texture.longest_chord) {
      too_high.push_back(
          fmt::format("a window moves {:.2g} voxels along {} through features of {:.2g}", reach,
                      axis_names[axis], texture.longest_chord));
    }
  }
  if (!too_high.empty()) {
    hearing.doubts.push_back({fmt::format("the walk is too short to be diffusive ({}); raise steps",
                                          fmt::join(too_high, "; ")),
                              "steps",
                              {{"steps", fmt::to_string(lengthening * setup_.steps())}},
                              lengthening});
  }
  if (has_seam && setup_.volume.is_scan() && setup_.box().edges[0] == heat::Edge::periodic)
    hearing.warnings.emplace_back(
        "opposite faces of the volume do not match, so wrapping cuts its paths; consider "
        "boundary=mirror");
}

Array mean_squares(const Setup& setup, const Arrays& inputs, const Arrays& outputs) {
  const int dimensions = setup.box().dimensions;
  const Position* start = positions_in(inputs.at("start"));
  const Position* path = positions_in(outputs.at("path"));
  std::vector<double> means(windows * dimensions);
  for (int64_t i = 0; i < windows * setup.walkers; ++i) {
    for (int axis = 0; axis < dimensions; ++axis) {
      means[i / setup.walkers * dimensions + axis] +=
          std::pow(1.0 * path[i][axis] - start[i % setup.walkers][axis], 2) /
          static_cast<double>(setup.walkers);
    }
  }
  return Array::of<double>({windows, dimensions}, means);
}

}  // namespace reprise::harness::heat_adapter
