#include "harness/workloads/cluster/plots.hpp"

#include <fmt/format.h>

#include "formats/table_plots.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

std::string heading_of(const Setup& setup) {
  const bool has_choice = setup.spin_kind == "potts" || setup.spin_kind == "clock";
  return fmt::format("{}{}, dims = {}", setup.spin_kind,
                     has_choice ? fmt::format(", q = {}", setup.q) : "", setup.dims);
}

// The first chain's, with a line where the warm-up ends.
std::vector<render::Chart> series_plots(const Setup& setup, const Arrays& outputs) {
  const View<cluster::Tally, 2> all(tallies(outputs), {setup.steps(), setup.chains()});
  std::vector<double> sweeps;
  std::vector<double> energies;
  std::vector<double> orders;
  for (std::int64_t sweep = 0; sweep < setup.steps(); ++sweep) {
    const cluster::Tally& tally = all[sweep][0];
    sweeps.push_back(static_cast<double>(sweep));
    energies.push_back(cluster::energy_of(setup.model, setup.lattice, tally));
    orders.push_back(
        std::sqrt(std::max(0.0, cluster::squared_order_of(setup.model, setup.lattice, tally))));
  }
  std::vector plots{
      render::plot_of({"sweep"}, {"energy"}, {render::outline_of("", sweeps, energies)}),
      render::plot_of({"sweep"}, {"abs_m"}, {render::outline_of("", sweeps, orders)})};
  for (render::Chart& plot : plots) plot.rules = {static_cast<double>(setup.warmup)};
  return plots;
}

std::vector<render::Quantity> plotted_columns(std::string_view scan) {
  std::vector<render::Quantity> columns{{"energy"},       {"specific_heat"},
                                        {"abs_m"},        {"susceptibility"},
                                        {"moment_ratio"}, {"autocorrelation_time"}};
  for (const char* name : {"correlation_length", "helicity_modulus"}) {
    if (scan.find(name) != std::string_view::npos) columns.push_back({name});
  }
  return columns;
}

}  // namespace

Problem::Files with_plots(Problem::Files tables, const Setup& setup, const Arrays& outputs) {
  tables["series.svg"] =
      render::plots_file(fmt::format("{}, beta = {:g}: the first chain, with warmup = {}",
                                     heading_of(setup), setup.beta, setup.warmup),
                         series_plots(setup, outputs));
  if (setup.temperatures == 1) return tables;
  const std::string& scan = tables.at("scan.csv");
  tables["scan.svg"] = render::plots_file(
      fmt::format("{}, runs = {}, sweeps = {}", heading_of(setup), setup.runs, setup.sweeps),
      render::plots_against(scan, 0, plotted_columns(scan)));
  return tables;
}

}  // namespace reprise::harness::cluster_adapter
