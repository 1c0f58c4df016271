#include "harness/workloads/sde/plots.hpp"

#include <fmt/format.h>

#include "formats/table_plots.hpp"

namespace reprise::harness::sde_adapter {

Problem::Files with_plots(Problem::Files tables, const Setup& setup) {
  const std::string heading = fmt::format("{}, paths = {}, dt = {:g}, steps = {}", setup.model,
                                          setup.paths, setup.dt, setup.steps);
  Shape counts;
  for (const auto& axis : setup.scan.axes()) counts.push_back(axis.count);
  for (const std::string name : {"moments", "order"}) {
    if (!tables.contains(name + ".csv")) continue;
    tables[name + ".svg"] =
        render::plots_file(heading, render::plots_against(tables.at(name + ".csv"), counts.size()));
  }
  std::vector<render::Chart> densities;
  for (const auto& [name, table] : tables) {
    if (name.starts_with("histogram_"))
      densities.push_back(render::plots_against(table, counts.size(), {{"density"}}).front());
  }
  if (!densities.empty()) tables["histograms.svg"] = render::plots_file(heading, densities);
  if (setup.scan.empty()) return tables;
  tables["scan.svg"] = render::plots_file(
      heading + (setup.model == "junction" ? ": force is the current, drift the voltage" : ""),
      render::plots_over(tables.at("scan.csv"), counts));
  return tables;
}

}  // namespace reprise::harness::sde_adapter
