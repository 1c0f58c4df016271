// Whether the grid, the cutoff and the step suit the cloud, and imaginary time has converged.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;

// A smooth cloud has this where its rms size is 1.6 spacings.
constexpr double coarse_roughness = 0.1;
constexpr double crowded_walls = 1e-4;
constexpr double noticed_share = 0.01;
// A cloud's diameter in rms sizes. It holds 95% of a Gaussian.
constexpr double sizes_across = 4;
constexpr double grid_factor = 1.5;
constexpr double finest_spacing = 0.06;  // In the trap's own lengths.
// Of mu and the size. A remainder is shown past the first, and is a doubt past the second.
constexpr double converged_share = 1e-4;
constexpr double unconverged_share = 1e-3;
// mu times a step. In imaginary time, this moves the size by about 1e-3.
constexpr double longest_step = 1;

class Reviewer {
 public:
  Reviewer(const Setup& setup, const Arrays& outputs) : setup_(setup), outputs_(outputs) {}

  Review review() {
    review_.warnings = setup_.warnings;
    doubt_start();
    for (int a = model_.is_planar() ? 1 : 0; a < 3; ++a) doubt_axis(a);
    setup_.is_real_time ? doubt_drift() : doubt_convergence();
    if (!model_.is_planar() && setup_.schedule.held.dipolar != 0) doubt_cutoff();
    if (!setup_.is_sample) return review_;
    for (const Doubt& doubt : std::exchange(review_.doubts, {}))
      review_.warnings.push_back(doubt.cause);
    return review_;
  }

 private:
  bool is_given(const std::string& name) const { return setup_.given.contains(name); }
  int64_t steps_of(int stage) const {
    return setup_.schedule.end_of(stage) - setup_.schedule.end_of(stage - 1);
  }

  // The most that was seen. In imaginary time, only the end is a physical state.
  double diameter(const gpe::Axis& axis) const {
    const int column = axis.name - 'x';
    double rms = last_.rms[column];
    for (int row = 0; setup_.is_real_time && row < rows; ++row)
      rms = std::max(rms, Stage(setup_, outputs_, row).rms[column]);
    for (int64_t i = 0; setup_.is_real_time && i < setup_.records(); ++i)
      rms = std::max(rms, std::sqrt(outputs_.at("squares").at(3 * i + column).real()));
    return sizes_across * rms;
  }

  void doubt_start() {
    const double norm = Stage(setup_, outputs_, 0).row.norm;
    if (!setup_.has_saved_start() || !(std::abs(norm - 1) > noticed_share)) return;
    review_.doubts.push_back({fmt::format("start has the norm {:.3g}, so it may be from another "
                                          "spacing; set dx and the others as they were",
                                          norm),
                              "dx"});
  }

  // The spacing is changed if the cloud allows it, and else the number of points.
  void doubt_axis(int a) {
    const gpe::Axis& axis = model_.axes[a];
    const gpe::Fit fit = fit_of(model_, a, outputs_.at("psi"));
    const std::string points{'n', axis.name};
    const std::string spacing{'d', axis.name};
    const Setting more_points{points,
                              fmt::to_string(2 * std::llround(grid_factor * axis.points / 2))};
    const auto add = [&](const std::string& cause, const std::string& blamed,
                         std::vector<Setting> remedy) {
      const double cost = std::ranges::count(remedy, more_points) > 0 ? grid_factor : 1;
      // A saved state fixes the grid.
      if (setup_.has_saved_start()) return review_.warnings.push_back(cause);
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

  // The force should span the cloud, and not reach the cloud's periodic images.
  void doubt_cutoff() {
    double least = 0;
    double most = INFINITY;
    const gpe::Axis* tightest = nullptr;
    for (const gpe::Axis& axis : model_.axes) {
      least = std::max(least, diameter(axis));
      if (axis.length() - diameter(axis) < most) tightest = &axis;
      most = std::min(most, axis.length() - diameter(axis));
    }
    const auto add = [&](const std::string& cause) {
      const std::string points{'n', tightest->name};
      if (least <= most) {
        review_.doubts.push_back(
            {cause, "cutoff", {{"cutoff", fmt::format("{:.6g}", (least + most) / 2)}}});
      } else if (is_given("cutoff") || setup_.has_saved_start()) {
        review_.warnings.push_back(cause);
      } else {
        const double factor = 1.1 * (least + diameter(*tightest)) / tightest->length();
        review_.doubts.push_back(
            {cause,
             points,
             {{points, fmt::to_string(8 * std::llround(std::ceil(factor * tightest->points / 8)))}},
             factor});
      }
    };
    if (model_.cutoff < least)
      add(fmt::format("the cutoff is less than the cloud's diameter, {:.3g}", least));
    if (model_.cutoff > most)
      add(fmt::format(
          "the cutoff is too big for the box, which leaves {:.3g} between periodic images",
          std::max(0.0, most)));
  }

  void doubt_dt(const std::string& cause) {
    review_.doubts.push_back(gpe_adapter::doubt_dt(setup_, cause));
  }

  // With fixed couplings, only the scheme's own error changes the energy.
  void doubt_drift() {
    const gpe::Schedule& schedule = setup_.schedule;
    double drift = 0;
    for (int row = 2; row < rows; ++row) {
      const double before = gpe::energies_of(model_, Stage(setup_, outputs_, row - 1).row.integrals,
                                             schedule.at(schedule.end_of(row)), gpe::Flow::included)
                                .energy;
      const double after = Stage(setup_, outputs_, row).with_flow.energy;
      drift = std::max(drift, std::abs(after / before - 1));
    }
    if (drift > noticed_share)
      doubt_dt(fmt::format("the energy drifted by {:.1f}% in one stage; lower dt", 100 * drift));
  }

  // Of the slowest excitation, which is about the weakest frequency, or else that of the box.
  double slowest_rate() const {
    double rate = INFINITY;
    for (const gpe::Axis& axis : model_.free_axes())
      rate =
          std::min(rate, std::max(axis.frequency, std::pow(std::numbers::pi / axis.length(), 2)));
    return rate;
  }

  void lengthen(const std::string& cause, double wanted_steps) {
    const auto total = static_cast<double>(setup_.schedule.total());
    const double more = std::clamp(wanted_steps, total / 2, 7 * total);
    review_.doubts.push_back(
        {cause,
         "npas",
         {{"npas", fmt::to_string(steps_of(2) + 20 * std::llround(more / 20))}},
         1 + more / total});
  }

  // What is left of a change that decays at the slowest rate follows from its part in the last
  // stage.
  void doubt_convergence() {
    if (std::abs(last_.printed.mu) * model_.time_step > longest_step)
      doubt_dt("a step is longer than 1 / mu; lower dt");
    if (setup_.tolerance) {
      if (outputs_.at("converged_at").at(0).real() == 0 && !is_given("npas"))
        lengthen("mu did not converge to tolerance; raise npas or tolerance",
                 3 * static_cast<double>(setup_.schedule.total()));
      return;
    }
    const int stage = steps_of(3) > 0 ? 3 : 2;
    if (steps_of(stage) == 0) return;
    const Stage before(setup_, outputs_, stage - 1);
    const double step_decay = slowest_rate() * model_.time_step;
    double left = 1 / std::expm1(step_decay * static_cast<double>(steps_of(stage)));
    // Near an instability, a mode may be slower than the trap.
    if (!is_given("npas") && stage == 3) left = std::max(left, 1.0);

    const double mu = left * std::abs(last_.printed.mu - before.printed.mu);
    const double size =
        left * std::hypot(last_.rms[0] - before.rms[0], last_.rms[1] - before.rms[1],
                          last_.rms[2] - before.rms[2]);
    const double share =
        std::max(mu / std::max(std::abs(last_.printed.mu), slowest_rate()), size / last_.rms_r);
    if (!(share > converged_share)) return;
    review_.errors = {{"mu", mu},
                      {"energy", left * std::abs(last_.printed.energy - before.printed.energy)},
                      {"rms_r", size}};
    if (share <= unconverged_share) return;
    const std::string cause = "imaginary time has not converged; raise npas";
    if (is_given("npas")) return review_.notes.push_back(cause);
    lengthen(cause, std::log(2 * share / converged_share) / step_decay);
  }

  const Setup& setup_;
  const Arrays& outputs_;
  const gpe::Model& model_ = setup_.model;
  Stage last_{setup_, outputs_, rows - 1};
  Review review_;
};

// A stable cloud may be too small for an unset grid. One that also collapses on a far finer grid
// fails.
Review review_collapse(const Setup& setup) {
  if (setup.is_repulsive() && !setup.given.contains("dt"))
    return {{doubt_dt(setup, "the step is unstable; lower dt", 4)}};
  Doubt doubt = doubt_dt(setup, "the cloud shrank to the scale of the grid", 4);
  for (const gpe::Axis& axis : setup.model.free_axes()) {
    if (setup.has_saved_start() || axis.frequency == 0 ||
        axis.spacing * std::sqrt(axis.frequency) < finest_spacing)
      return {};
    doubt.remedy.push_back({{'d', axis.name}, fmt::to_string(axis.spacing / 2)});
  }
  const auto is_given = [&](const Setting& setting) { return setup.given.contains(setting.key); };
  return std::ranges::any_of(doubt.remedy, is_given) ? Review() : Review{{doubt}};
}

}  // namespace

Review review_run(const Setup& setup, const Specimen& specimen,
                  const CondensateVariant& problem_of) {
  if (has_collapsed(setup.model, specimen.outputs.at("psi"))) return review_collapse(setup);
  Review review = Reviewer(setup, specimen.outputs).review();
  const auto is_open = [&](const Doubt& doubt) { return !setup.given.contains(doubt.blamed); };
  if (!setup.is_sample && std::ranges::none_of(review.doubts, is_open))
    review_resolution(setup, specimen, problem_of, review);
  return review;
}

}  // namespace reprise::harness::gpe_adapter
