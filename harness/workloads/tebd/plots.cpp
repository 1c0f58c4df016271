#include "harness/workloads/tebd/plots.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/plot.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

constexpr std::int64_t most_curves = 8;
constexpr std::int64_t most_light_cones = 4;
// Beside the other component, one that is so small is only rounding and truncation.
constexpr double least_share_of_spin = 1e-3;

// Draws a few of the sets, evenly spaced from the first to the last.
class Plotter {
 public:
  Plotter(const Setup& setup, const tebd::History& history, std::int64_t most_sets)
      : setup_(setup), history_(history) {
    const std::int64_t count = std::min(setup.sets, most_sets);
    for (std::int64_t i = 0; i < count; ++i)
      sets_.push_back(i == 0 ? 0 : i * (setup.sets - 1) / (count - 1));
    for (std::int64_t row = 0; row < history.rows(); ++row)
      times_.push_back(setup.evolution.time_of_row(row));
  }

  std::string history_file() const {
    std::vector<render::Chart> plots{column({"energy"}, &tebd::Reading::energy), convergence()};
    if (const auto plot = energy_above_ground()) plots.push_back(*plot);
    plots.push_back(column({"staggered_sz"}, &tebd::Reading::staggered_sz));
    plots.push_back(column({"entropy"}, &tebd::Reading::entropy));
    plots.push_back(column({"discarded_weight", true}, &tebd::Reading::discarded_weight));
    return render::plots_file(heading(), plots);
  }

  std::string light_cone_file() const {
    const auto is_noise = [](const render::Chart& plot, const render::Chart& other) {
      double largest = 0;
      for (const double spin : other.map->values) largest = std::max(largest, std::abs(spin));
      return std::ranges::all_of(plot.map->values, [&](double spin) {
        return std::abs(spin) < least_share_of_spin * largest;
      });
    };
    std::vector<render::Chart> plots;
    for (const std::int64_t set : sets_) {
      const render::Chart z = spin_map(set, "Sz", &tebd::Spin::z);
      const render::Chart x = spin_map(set, "Sx", &tebd::Spin::x);
      if (!is_noise(z, x)) plots.push_back(z);
      if (!is_noise(x, z)) plots.push_back(x);
    }
    return render::plots_file(heading(), plots);
  }

 private:
  std::string coupling_of(std::int64_t set) const {
    return fmt::format("{} = {:g}", setup_.model == Model::ising ? "g" : "jz",
                       setup_.evolution.couplings[set]);
  }

  std::string name_of_set(std::int64_t set) const {
    if (setup_.sets == 1) return "";
    return setup_.sweep_to ? coupling_of(set) : fmt::format("set {}", set);
  }

  std::string heading() const {
    std::string text = setup_.square ? fmt::format("{} x {} sites", setup_.lx, setup_.ly)
                                     : fmt::format("{} sites", setup_.sites);
    text += fmt::format(", chi = {}", setup_.chi);
    if (std::ssize(sets_) < setup_.sets)
      text += fmt::format(", {} of {} sets", sets_.size(), setup_.sets);
    if (setup_.model == Model::custom)
      return text + ", bond = " + std::filesystem::path(setup_.bond).filename().string();
    text += setup_.model == Model::ising ? ", ising" : ", xxz";
    const bool has_several = setup_.sweep_to || !setup_.evolution.own_couplings.empty();
    return has_several ? text : text + ", " + coupling_of(0);
  }

  std::string time_label() const { return setup_.real_time ? "time" : "imaginary time"; }

  render::Chart against_time(
      const render::Quantity& quantity, std::int64_t first_row,
      const std::function<double(std::int64_t row, std::int64_t set)>& value) const {
    std::vector<render::Curve> curves;
    for (const std::int64_t set : sets_) {
      std::vector<double> values;
      for (std::int64_t row = first_row; row < history_.rows(); ++row)
        values.push_back(value(row, set));
      curves.push_back(
          render::curve_of(name_of_set(set), std::span(times_).subspan(first_row), values));
    }
    return render::plot_of({time_label()}, quantity, std::move(curves));
  }

  render::Chart column(const render::Quantity& quantity, tebd::Column column) const {
    return against_time(quantity, 0, [&](std::int64_t row, std::int64_t set) {
      return history_.at(row, set).*column;
    });
  }

  // Real time should keep the energy, and imaginary time should bring it to rest.
  render::Chart convergence() const {
    const char* label = setup_.real_time ? "|energy drift|" : "|d energy / d time|";
    return against_time({label, true}, 1, [&](std::int64_t row, std::int64_t set) {
      const std::int64_t earlier = setup_.real_time ? 0 : row - 1;
      const double change =
          std::abs(history_.at(row, set).energy - history_.at(earlier, set).energy);
      return setup_.real_time ? change : change / (times_[row] - times_[earlier]);
    });
  }

  // If every ground state is known exactly.
  std::optional<render::Chart> energy_above_ground() const {
    std::map<std::int64_t, double> ground;
    for (const std::int64_t set : sets_) {
      const std::optional<double> energy = tebd::ground_energy(setup_.evolution, set);
      if (!energy) return std::nullopt;
      ground[set] = *energy;
    }
    return against_time({"energy_above_ground", true}, 0, [&](std::int64_t row, std::int64_t set) {
      return history_.at(row, set).energy - ground[set];
    });
  }

  render::Chart spin_map(std::int64_t set, const char* label,
                         double tebd::Spin::* component) const {
    render::HeatMap map{.label = label, .y = times_};
    for (int site = 0; site < setup_.sites; ++site) map.x.push_back(site);
    for (std::int64_t row = 0; row < history_.rows(); ++row) {
      for (const tebd::Spin& spin : history_.spins_at(row, set))
        map.values.push_back(spin.*component);
    }
    render::Chart plot = render::plot_of("site", time_label(), std::move(map));
    plot.title = name_of_set(set);
    return plot;
  }

  const Setup& setup_;
  const tebd::History& history_;
  std::vector<std::int64_t> sets_;
  std::vector<double> times_;
};

}  // namespace

Problem::Files with_plots(Problem::Files tables, const Setup& setup, const tebd::History& history) {
  tables["history.svg"] = Plotter(setup, history, most_curves).history_file();
  if (setup.real_time && !setup.square)
    tables["light-cone.svg"] = Plotter(setup, history, most_light_cones).light_cone_file();
  return tables;
}

}  // namespace reprise::harness::tebd_adapter
