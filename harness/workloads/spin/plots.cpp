#include "harness/workloads/spin/plots.hpp"

#include <fmt/format.h>

#include "formats/table_plots.hpp"
#include "reference/spin/projections.hpp"

namespace reprise::harness::spin_adapter {
namespace {

std::string name_of_member(const Setup& setup, std::int64_t member) {
  std::string name;
  for (const auto& axis : setup.sweep.axes())
    name += fmt::format("{}{} = {:g}", name.empty() ? "" : ", ", axis.name, axis.at(member));
  return name;
}

// A plot for each, as a quick precession would hide the third.
std::vector<render::Chart> projection_plots(const Setup& setup, std::span<const Complex> all) {
  constexpr std::array names{"jx", "jy", "jz"};
  const std::vector<double> times = times_of(setup.model);
  const std::size_t each = times.size() * setup.model.levels;
  const render::FewCurves few(setup.sweep.members());
  std::array<std::vector<render::Curve>, names.size()> curves;
  std::vector<double> values(times.size());
  for (const std::int64_t member : few.chosen) {
    const std::vector<double> own = projections_of(setup.model, all.subspan(member * each, each));
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
      for (std::size_t i = 0; i < times.size(); ++i) values[i] = own[i * names.size() + axis];
      curves[axis].push_back(render::outline_of(name_of_member(setup, member), times, values));
    }
  }
  std::vector<render::Chart> plots;
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    plots.push_back(render::plot_of({"time (s)"}, {names[axis]}, std::move(curves[axis])));
    plots.back().title = few.title;
  }
  return plots;
}

}  // namespace

Problem::Files with_plots(Problem::Files tables, const Setup& setup, const Arrays& outputs) {
  std::string heading = fmt::format("spin = {}, duration = {:g} s, step = {:g} s", setup.size,
                                    setup.duration, setup.model.step);
  if (setup.model.has_noise()) heading += fmt::format(", ensemble = {}", setup.realisations);
  if (moments.is_in(outputs)) {
    tables["projections.svg"] = render::plots_file(
        heading, render::plots_against(tables.at("projections.csv"), setup.sweep.axes().size()));
  } else if (states.is_in(outputs)) {
    tables["projections.svg"] =
        render::plots_file(heading, projection_plots(setup, states(outputs)));
  }
  if (setup.sweep.empty()) return tables;
  Shape counts;
  for (const auto& axis : setup.sweep.axes()) counts.push_back(axis.count);
  tables["sweep.svg"] = render::plots_file(heading + ": the final projections",
                                           render::plots_over(tables.at("sweep.csv"), counts));
  return tables;
}

}  // namespace reprise::harness::spin_adapter
