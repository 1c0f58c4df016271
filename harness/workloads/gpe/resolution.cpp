// The errors of the spacing and of the time step, from second runs with others.
#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;

// Of mu and the size. An error is shown past the first, and is a doubt past the second.
constexpr double shown_share = 1e-4;
constexpr double doubted_share = 0.01;
// A larger change does not yet fall with the order of the method.
constexpr double asymptotic_share = 0.06;
constexpr double coarsening = 1.5;
constexpr double empty_walls = 1e-12;

// Of a state on a grid whose sides are multiples of four.
Array every_second_point(const Array& fine, const ArraySpec& spec) {
  Array coarse(spec);
  const int64_t bytes = element_bytes(spec.dtype);
  for (int64_t at = 0; at < spec.count(); ++at) {
    int64_t from = 0;
    for (int64_t axis = std::ssize(spec.shape), rest = at, stride = 1; axis-- > 0;
         stride *= 2 * spec.shape[axis]) {
      from += 2 * (rest % spec.shape[axis]) * stride;
      rest /= spec.shape[axis];
    }
    std::memcpy(coarse.data() + at * bytes, fine.data() + from * bytes, bytes);
  }
  return coarse;
}

class Resolution {
 public:
  Resolution(const Setup& setup, const Specimen& specimen, const CondensateVariant& problem_of,
             Review& review)
      : setup_(setup), specimen_(specimen), problem_of_(problem_of), review_(review) {}

  // It is of first order.
  void estimate_dt() {
    Setup other = variant();
    const bool can_halve =
        std::ranges::all_of(other.schedule.steps, [](int64_t steps) { return steps % 2 == 0; });
    const double factor = can_halve ? 2 : 0.5;
    if (is_given("dt") && !specimen_.affords(1 / factor)) return;
    other.model.time_step *= factor;
    for (int64_t& steps : other.schedule.steps) steps = can_halve ? steps / 2 : 2 * steps;
    const double share = compare(other, 1 / factor, 1 / std::abs(factor - 1));
    if (share <= doubted_share) return;
    const std::string cause =
        fmt::format("the time step may move mu or the size by {}; lower dt", percent(share));
    is_given("dt")
        ? review_.notes.push_back(cause)
        : review_.doubts.push_back(doubt_dt(setup_, cause, share > 4 * doubted_share ? 4 : 2));
  }

  // It is of second order.
  void estimate_spacing() {
    Setup other = variant();
    // A saved state has values only on its own grid.
    const double ratio = setup_.has_saved_start() ? 2 : 4.0 / 3;
    for (gpe::Axis& axis : other.model.axes) {
      if (axis.is_frozen()) continue;
      if (axis.points < 16 || (setup_.has_saved_start() && axis.points % 4 != 0)) return;
      const int points = 2 * static_cast<int>(std::lround(axis.points / ratio / 2));
      axis.spacing = axis.length() / points;
      axis.points = points;
    }
    if (setup_.has_saved_start())
      other.made_start = every_second_point(specimen_.inputs.at("start"), other.state_spec());
    const double share = compare(other, 1 / (ratio * ratio), 1 / (ratio * ratio - 1));
    if (share <= doubted_share) return;

    Doubt doubt{
        fmt::format("the spacing may move mu or the size by {}; lower it, and take more points",
                    percent(share))};
    for (int a = setup_.model.is_planar() ? 1 : 0; a < 3 && !setup_.has_saved_start(); ++a)
      refine(a, doubt);
    doubt.remedy.empty() ? review_.notes.push_back(doubt.cause) : review_.doubts.push_back(doubt);
  }

 private:
  bool is_given(const std::string& name) const { return setup_.given.contains(name); }
  static std::string percent(double share) {
    return share < 0.5 ? fmt::format("{:.2g}%", 100 * share) : "much";
  }

  Setup variant() const {
    Setup other = setup_;
    other.record_stride = 0;
    other.names.densities = {};
    return other;
  }

  void refine(int a, Doubt& doubt) const {
    const gpe::Axis& axis = setup_.model.axes[a];
    const std::string points{'n', axis.name};
    const std::string spacing{'d', axis.name};
    const bool has_room =
        fit_of(setup_.model, a, specimen_.outputs.at("psi")).share_at_walls < empty_walls;
    if (is_given(spacing) || (is_given(points) && !has_room)) return;
    doubt.blamed = spacing;
    doubt.remedy.push_back({spacing, fmt::format("{:.4g}", axis.spacing / coarsening)});
    if (has_room) return;
    doubt.remedy.push_back(
        {points, fmt::to_string(4 * std::llround(coarsening * axis.points / 4))});
    doubt.cost *= coarsening;
  }

  // Our error is `gain` times the change. Adds it to the review's, and returns it as a share.
  double compare(const Setup& other, double cost, double gain) {
    const std::optional<Arrays> outputs = specimen_.rerun(*problem_of_(other), cost);
    if (!outputs) {
      review_.warnings.emplace_back(
          "there was no room for a second run, which would give the errors");
      return 0;
    }
    if (outputs->at("psi").first_non_finite()) return 1;
    const Stage ours(setup_, specimen_.outputs, rows - 1);
    const Stage theirs(other, *outputs, rows - 1);
    const std::map<std::string, double> changes{
        {"mu", ours.printed.mu - theirs.printed.mu},
        {"energy", ours.printed.energy - theirs.printed.energy},
        {"rms_r", ours.rms_r - theirs.rms_r}};
    // mu may pass through 0, and the energy is then the scale.
    const double scale = std::max(std::abs(ours.printed.mu), std::abs(ours.printed.energy));
    const double share =
        std::max(std::abs(changes.at("mu")) / scale, std::abs(changes.at("rms_r")) / ours.rms_r);
    if (share > asymptotic_share) gain = std::max(gain, 1.0);
    for (const auto& [name, change] : changes) {
      if (gain * share > shown_share)
        review_.errors[name] = std::hypot(review_.errors[name], gain * change);
    }
    return gain * share;
  }

  const Setup& setup_;
  const Specimen& specimen_;
  const CondensateVariant& problem_of_;
  Review& review_;
};

}  // namespace

Doubt doubt_dt(const Setup& setup, const std::string& cause, int factor) {
  Doubt doubt{
      cause, "dt", {{"dt", fmt::to_string(setup.dt / factor)}}, static_cast<double>(factor)};
  for (int row = 1; const int64_t steps : setup.schedule.steps) {
    if (steps > 0) doubt.remedy.push_back({row_names[row], fmt::to_string(factor * steps)});
    ++row;
  }
  return doubt;
}

void review_resolution(const Setup& setup, const Specimen& specimen,
                       const CondensateVariant& problem_of, Review& review) {
  Resolution resolution(setup, specimen, problem_of, review);
  resolution.estimate_spacing();
  resolution.estimate_dt();
}

}  // namespace reprise::harness::gpe_adapter
