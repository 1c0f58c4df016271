#include "harness/workloads/muca/plots.hpp"

#include <fmt/format.h>

#include "formats/table_plots.hpp"

namespace reprise::harness::muca_adapter {

Problem::Files with_plots(Problem::Files tables, const Setup& setup) {
  const std::string heading = fmt::format("ising, {0} x {0}, walkers = {1}, production = {2}",
                                          setup.size, setup.walkers, setup.production);
  const auto plot = [&](const std::string& name, std::vector<render::Quantity> columns) {
    if (!tables.contains(name + ".csv")) return;  // The weights did not converge.
    tables[name + ".svg"] = render::plots_file(
        heading, render::plots_against(tables.at(name + ".csv"), 0, std::move(columns)));
  };
  plot("iterations", {{"distance_from_flat", true}, {"levels_visited"}});
  plot("ln_g", {{"ln_g"}, {"count"}});
  plot("thermodynamics", {{"energy"}, {"specific_heat"}, {"ln_z"}});
  return tables;
}

}  // namespace reprise::harness::muca_adapter
