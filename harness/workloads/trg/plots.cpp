#include "harness/workloads/trg/plots.hpp"

#include <fmt/format.h>

#include "formats/plot.hpp"

namespace reprise::harness::trg_adapter {
namespace {

std::string heading_of(const Setup& setup) {
  std::string model = setup.model;
  if (model == "potts") model += fmt::format(", q = {}", setup.q);
  if (model == "gxy") model += fmt::format(", delta = {:g}", setup.delta);
  if (setup.nematic_field != 0) model += fmt::format(", nematic_field = {:g}", setup.nematic_field);
  const std::string fixed = setup.field_to ? fmt::format("temperature = {:g}", setup.temperature)
                                           : fmt::format("field = {:g}", setup.field);
  return fmt::format("{}, {}, bond = {}, iterations = {}", model, fixed, setup.bond,
                     setup.iterations);
}

// Against a logarithmic field, the critical exponents are the slopes of these.
bool follows_power_law(const Setup& setup, const std::string& name) {
  return setup.log_spacing && setup.field_to &&
         (name == "magnetization" || name == "nematic_order" || name == "susceptibility");
}

}  // namespace

std::string scan_plots(const Setup& setup, const std::vector<trg::Observables>& found) {
  const render::Quantity scanned{setup.field_to ? "field" : "temperature", setup.log_spacing};
  std::vector<double> x;
  std::map<std::string, std::vector<double>> values;
  std::map<std::string, std::vector<double>> errors;
  for (std::size_t point = 0; point < found.size(); ++point) {
    x.push_back(setup.scan.runs[point].*setup.scan.scanned);
    for (const auto& [name, value] : found[point].named()) {
      const bool has_error = !setup.errors.empty() && setup.errors[point].contains(name);
      values[name].push_back(value);
      errors[name].push_back(has_error ? setup.errors[point].at(name) : 0);
    }
  }
  std::vector<render::Chart> plots;
  for (const auto& [name, first_value] : found.front().named()) {
    if (name == "ratio_vertical") continue;
    if (name == "ratio_horizontal") {
      plots.push_back(render::plot_of(scanned, {"ratio X"},
                                      {render::curve_of("horizontal", x, values[name]),
                                       render::curve_of("vertical", x, values["ratio_vertical"])}));
      continue;
    }
    const bool logarithmic = name == "truncation_error" || follows_power_law(setup, name);
    plots.push_back(render::plot_of(scanned, {name, logarithmic},
                                    {render::curve_of("", x, values[name], errors[name])}));
  }
  return render::plots_file(heading_of(setup), plots);
}

}  // namespace reprise::harness::trg_adapter
