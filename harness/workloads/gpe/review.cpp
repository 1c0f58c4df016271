// Whether the grid, the cutoff and the step suit the cloud, and imaginary time has converged.
#include <fmt/format.h>

#include <cmath>

#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;

// A smooth cloud has this where its rms size is 1.6 spacings.
constexpr double coarse_roughness = 0.1;
constexpr double crowded_walls = 1e-4;
constexpr double noticed_share = 0.01;
constexpr double grid_factor = 1.5;
constexpr double finest_spacing = 0.06;  // In the trap's own lengths.
// Of mu and the size. An error is shown past the first. What imaginary time has left is a doubt
// past the second, and an error of the spacing or of dt past noticed_share.
constexpr double shown_share = 1e-4;
constexpr double unconverged_share = 1e-3;
// mu times a step. In imaginary time, this moves the size by about 1e-3.
constexpr double longest_step = 1;
// A larger change does not yet fall with the order of the method.
constexpr double asymptotic_share = 0.06;
constexpr double empty_walls = 1e-12;

// With the remedy of a step this many times shorter. Each stage keeps its length in time.
Doubt doubt_dt(const Setup& setup, const std::string& cause, int factor = 2) {
  Doubt doubt{
      cause, "dt", {{"dt", fmt::to_string(setup.dt / factor)}}, static_cast<double>(factor)};
  for (const int64_t& steps : setup.steps) {
    if (steps > 0) doubt.remedy.push_back({setup.key_of(steps), fmt::to_string(factor * steps)});
  }
  return doubt;
}

std::string percent(double share) {
  return share < 0.5 ? fmt::format("{:.2g}%", 100 * share) : "much";
}

class Reviewer {
 public:
  Reviewer(const Setup& setup, const Specimen& specimen) : setup_(setup), specimen_(specimen) {}

  Review review() {
    if (!setup_.is_real_time && (setup_.gpar != 1 || setup_.gddpar != 1))
      review_.warnings.emplace_back("gpar and gddpar act only with evolution=real");
    doubt_start();
    for (int a = model_.is_planar() ? 1 : 0; a < 3; ++a) doubt_axis(a);
    setup_.is_real_time ? doubt_drift() : doubt_convergence();
    if (!model_.is_planar() && setup_.schedule.held.dipolar != 0) doubt_cutoff();
    if (setup_.is_sample) {
      for (const Doubt& doubt : std::exchange(review_.doubts, {}))
        review_.warnings.push_back(doubt.cause);
    } else if (std::ranges::all_of(review_.doubts,
                                   [&](const Doubt& doubt) { return is_given(doubt.blamed); })) {
      estimate_spacing();
      estimate_dt();
    }
    return review_;
  }

 private:
  // Of a key that a doubt blames, or that its remedy sets.
  bool is_given(const std::string& key) const { return setup_.by_name().given(key); }
  double diameter(const gpe::Axis& axis) const {
    return gpe::diameter_of(history_, axis, setup_.is_real_time);
  }

  void doubt_start() {
    const double norm = history_.stages[0].row.norm;
    if (!is_saved_ || !(std::abs(norm - 1) > noticed_share)) return;
    review_.doubts.push_back({fmt::format("start has the norm {:.3g}, so it may be from another "
                                          "spacing; set dx and the others as they were",
                                          norm),
                              "dx"});
  }

  // The spacing is changed if the cloud allows it, and else the number of points.
  void doubt_axis(int a) {
    const gpe::Axis& axis = model_.axes[a];
    const gpe::Fit fit = gpe::fit_along(state_of(psi.in(specimen_)), model_, a);
    const std::string points{'n', axis.name};
    const std::string spacing{'d', axis.name};
    const Setting more_points{points,
                              fmt::to_string(2 * std::llround(grid_factor * axis.points / 2))};
    const auto add = [&](const std::string& cause, const std::string& blamed,
                         std::vector<Setting> remedy) {
      const double cost = std::ranges::count(remedy, more_points) > 0 ? grid_factor : 1;
      // A saved state fixes the grid.
      if (is_saved_) return review_.warnings.push_back(cause);
      review_.doubts.push_back({cause, blamed, std::move(remedy), cost});
    };
    const bool is_crowded =
        fit.share_at_walls > crowded_walls || 1.5 * diameter(axis) > axis.length();
    if (is_crowded) {
      const std::string cause =
          fmt::format("the cloud is too big for its box along {0}; raise n{0}", axis.name);
      // Walls that squeeze a cloud also make it rough, so with the points set a wider spacing is
      // tried.
      const double margin = is_given(points) ? 1 : 2 * grid_factor * grid_factor;
      const bool may_coarsen = !is_given(spacing) && margin * fit.roughness < coarse_roughness;
      may_coarsen
          ? add(cause, spacing, {{spacing, fmt::format("{:.4g}", grid_factor * axis.spacing)}})
          : add(cause, points, {more_points});
    }
    if (fit.roughness > coarse_roughness) {
      const std::string cause = fmt::format("the grid is coarse along {0}; lower d{0}", axis.name);
      const Setting finer{spacing, fmt::format("{:.4g}", axis.spacing / grid_factor)};
      const bool has_room = !is_crowded && 2.5 * grid_factor * diameter(axis) < axis.length();
      has_room ? add(cause, spacing, {finer})
               : add(cause, is_given(points) ? points : spacing, {finer, more_points});
    }
  }

  void doubt_cutoff() {
    const gpe::CutoffRange range = gpe::cutoff_range(history_, model_, setup_.is_real_time);
    const gpe::Axis& tightest = model_.axes[range.tightest];
    const auto add = [&](const std::string& cause) {
      const std::string points{'n', tightest.name};
      if (range.least <= range.most) {
        review_.doubts.push_back(
            {cause, "cutoff", {{"cutoff", fmt::format("{:.6g}", (range.least + range.most) / 2)}}});
      } else if (setup_.given(setup_.cutoff) || is_saved_) {
        review_.warnings.push_back(cause);
      } else {
        const double factor = 1.1 * (range.least + diameter(tightest)) / tightest.length();
        review_.doubts.push_back(
            {cause,
             points,
             {{points, fmt::to_string(8 * std::llround(std::ceil(factor * tightest.points / 8)))}},
             factor});
      }
    };
    if (model_.cutoff < range.least)
      add(fmt::format("the cutoff is less than the cloud's diameter, {:.3g}", range.least));
    if (model_.cutoff > range.most)
      add(fmt::format(
          "the cutoff is too big for the box, which leaves {:.3g} between periodic images",
          std::max(0.0, range.most)));
  }

  void doubt_drift() {
    const double drift = gpe::energy_drift(history_, setup_.protocol());
    if (drift > noticed_share)
      review_.doubts.push_back(doubt_dt(
          setup_,
          fmt::format("the energy drifted by {:.1f}% in one stage; lower dt", 100 * drift)));
  }

  void lengthen(const std::string& cause, double wanted_steps) {
    const auto total = static_cast<double>(setup_.schedule.total());
    const double more = std::clamp(wanted_steps, total / 2, 7 * total);
    review_.doubts.push_back(
        {cause,
         "npas",
         {{"npas", fmt::to_string(setup_.steps[1] + 20 * std::llround(more / 20))}},
         1 + more / total});
  }

  void doubt_convergence() {
    if (std::abs(history_.stages.back().printed.mu) * model_.time_step > longest_step)
      review_.doubts.push_back(doubt_dt(setup_, "a step is longer than 1 / mu; lower dt"));
    const bool is_length_set = setup_.given(setup_.steps[1]);
    if (setup_.tolerance) {
      if (converged_at(specimen_)[0] == 0 && !is_length_set)
        lengthen("mu did not converge to tolerance; raise npas or tolerance",
                 3 * static_cast<double>(setup_.schedule.total()));
      return;
    }
    const gpe::Errors left = gpe::remainder_of(history_, setup_.protocol(), !is_length_set);
    add_errors(left, 1);
    if (!(left.share > unconverged_share)) return;
    const std::string cause = "imaginary time has not converged; raise npas";
    if (is_length_set) return review_.notes.push_back(cause);
    lengthen(cause, std::log(2 * left.share / shown_share) /
                        (gpe::slowest_rate(model_) * model_.time_step));
  }

  // It is of first order.
  void estimate_dt() {
    Setup other = setup_;
    const bool can_halve =
        std::ranges::all_of(other.schedule.steps, [](int64_t steps) { return steps % 2 == 0; });
    const double factor = can_halve ? 2 : 0.5;
    if (setup_.given(setup_.dt) && !specimen_.affords(1 / factor)) return;
    other.model.time_step *= factor;
    for (int64_t& steps : other.schedule.steps) steps = can_halve ? steps / 2 : 2 * steps;
    const double share = compare(other, 1 / factor, 1 / std::abs(factor - 1));
    if (share <= noticed_share) return;
    const std::string cause =
        fmt::format("the time step may move mu or the size by {}; lower dt", percent(share));
    setup_.given(setup_.dt)
        ? review_.notes.push_back(cause)
        : review_.doubts.push_back(doubt_dt(setup_, cause, share > 4 * noticed_share ? 4 : 2));
  }

  // It is of second order.
  void estimate_spacing() {
    for (const gpe::Axis& axis : model_.free_axes()) {
      if (axis.points < 16 || (is_saved_ && axis.points % 4 != 0)) return;
    }
    // A saved state has values only on its own grid.
    const double ratio = is_saved_ ? 2 : 4.0 / 3;
    Setup other = setup_;
    other.model = gpe::coarsened(model_, ratio);
    if (is_saved_) {
      with_state(other.made_start.emplace(other.state_spec()), [&]<class T>(std::span<T> coarse) {
        gpe::take_every_second_point<T>(first_psi.as<T>(specimen_), coarse, model_);
      });
    }
    const double share = compare(other, 1 / (ratio * ratio), 1 / (ratio * ratio - 1));
    if (share <= noticed_share) return;

    Doubt doubt{
        fmt::format("the spacing may move mu or the size by {}; lower it, and take more points",
                    percent(share))};
    for (int a = model_.is_planar() ? 1 : 0; a < 3 && !is_saved_; ++a) refine(a, doubt);
    doubt.remedy.empty() ? review_.notes.push_back(doubt.cause) : review_.doubts.push_back(doubt);
  }

  void refine(int a, Doubt& doubt) const {
    const gpe::Axis& axis = model_.axes[a];
    const std::string points{'n', axis.name};
    const std::string spacing{'d', axis.name};
    const bool has_room =
        gpe::fit_along(state_of(psi.in(specimen_)), model_, a).share_at_walls < empty_walls;
    if (is_given(spacing) || (is_given(points) && !has_room)) return;
    doubt.blamed = spacing;
    doubt.remedy.push_back({spacing, fmt::format("{:.4g}", axis.spacing / grid_factor)});
    if (has_room) return;
    doubt.remedy.push_back(
        {points, fmt::to_string(4 * std::llround(grid_factor * axis.points / 4))});
    doubt.cost *= grid_factor;
  }

  // Runs `other`. Our error is `gain` times the change, which this returns as a share.
  double compare(Setup& other, double cost, double gain) {
    other.record_stride = 0;
    other.names.densities = {};
    const std::optional<Arrays> outputs = specimen_.rerun(other, cost);
    if (!outputs) {
      review_.warnings.emplace_back(
          "there was no room for a second run, which would give the errors");
      return 0;
    }
    if (psi.in(*outputs).first_non_finite()) return 1;
    const gpe::Errors change =
        gpe::difference_of(history_.stages.back(), other.history(*outputs).stages.back());
    if (change.share > asymptotic_share) gain = std::max(gain, 1.0);
    add_errors(change, gain);
    return gain * change.share;
  }

  void add_errors(const gpe::Errors& errors, double gain) {
    if (!(gain * errors.share > shown_share)) return;
    for (const auto& [name, error] :
         {std::pair{"mu", errors.mu}, {"energy", errors.energy}, {"rms_r", errors.size}})
      review_.errors[name] = std::hypot(review_.errors[name], gain * error);
  }

  const Setup& setup_;
  const Specimen& specimen_;
  const gpe::Model& model_ = setup_.model;
  bool is_saved_ = setup_.has(setup_.start);  // It starts from a saved state.
  gpe::History history_ = setup_.history(specimen_.outputs);
  Review review_;
};

// A stable cloud may be too small for an unset grid. One that also collapses on a far finer grid
// fails.
Review review_collapse(const Setup& setup) {
  if (gpe::is_repulsive(setup.schedule) && !setup.given(setup.dt))
    return {{doubt_dt(setup, "the step is unstable; lower dt", 4)}};
  Doubt doubt = doubt_dt(setup, "the cloud shrank to the scale of the grid", 4);
  for (const gpe::Axis& axis : setup.model.free_axes()) {
    if (setup.has(setup.start) || axis.frequency == 0 ||
        axis.spacing * std::sqrt(axis.frequency) < finest_spacing)
      return {};
    doubt.remedy.push_back({{'d', axis.name}, fmt::to_string(axis.spacing / 2)});
  }
  const auto is_given = [&](const Setting& setting) { return setup.by_name().given(setting.key); };
  return std::ranges::any_of(doubt.remedy, is_given) ? Review() : Review{{doubt}};
}

}  // namespace

Review review_run(const Setup& setup, const Specimen& specimen) {
  return has_collapsed(setup, specimen.outputs) ? review_collapse(setup)
                                                : Reviewer(setup, specimen).review();
}

}  // namespace reprise::harness::gpe_adapter
