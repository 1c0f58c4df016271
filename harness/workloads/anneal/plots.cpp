#include "harness/workloads/anneal/plots.hpp"

#include <fmt/format.h>

#include "formats/table_plots.hpp"

namespace reprise::harness::anneal_adapter {

Problem::Files with_plots(Problem::Files tables, const Setup& setup) {
  const std::string heading =
      fmt::format("ising, {0} x {0}, replicas = {1}, sweeps = {2}, runs = {3}", setup.size,
                  setup.replicas, setup.sweeps, setup.runs);
  const auto plot = [&](const std::string& name, std::size_t x,
                        std::vector<render::Quantity> columns) {
    tables[name + ".svg"] = render::plots_file(
        heading, render::plots_against(tables.at(name + ".csv"), x, std::move(columns)));
  };
  plot("table", 0, {{"energy"}, {"specific_heat"}, {"abs_m"}, {"entropy"}});
  plot("families", 1, {{"families", true}, {"rho_t", true}, {"effective_size"}, {"overlap"}});
  plot("ln_g", 0, {{"ln_g"}, {"count", true}});
  return tables;
}

}  // namespace reprise::harness::anneal_adapter
