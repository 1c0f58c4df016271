#include "harness/workloads/trg/scan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "formats/chart.hpp"

namespace reprise::harness::trg_adapter {
namespace {

// Past this, the magnetization jumps or saturates within the step, and has no slope to speak of.
constexpr double largest_linear_rise = 0.05;

std::optional<double> order_of(const Setup& setup, const Arrays& outputs, std::int64_t run,
                               int order) {
  if (const auto known = setup.order_by_symmetry(run, order)) return known;
  if (order >= setup.impurities) return std::nullopt;
  return outputs.at("orders").values<double>()[run * setup.impurities + order];
}

// What is not known is left empty.
std::string errors_table(const Setup& setup, const ScanErrors& errors) {
  std::set<std::string> names;
  for (const auto& of_point : errors)
    std::ranges::copy(std::views::keys(of_point), std::inserter(names, names.end()));
  std::string table = "temperature,field";
  for (const std::string& name : names) table += "," + name;
  for (std::size_t point = 0; point < errors.size(); ++point) {
    table += fmt::format("\n{},{}", setup.runs[point].temperature, setup.runs[point].field);
    for (const std::string& name : names)
      table += errors[point].contains(name) ? fmt::format(",{:.3g}", errors[point].at(name)) : ",";
  }
  return table + "\n";
}

}  // namespace

double truncation_error(const Setup& setup, const Arrays& outputs, std::int64_t run) {
  const int moves = setup.schedule.moves();
  double sum = 0;
  for (int move = 0; move < moves; ++move)
    sum += std::ldexp(outputs.at("discarded").values<double>()[run * moves + move], -move - 1);
  return setup.runs[run].temperature * sum;
}

std::vector<std::pair<std::string, double>> observables_at(const Setup& setup,
                                                           const Arrays& outputs,
                                                           std::int64_t point) {
  const std::span<double> f = outputs.at("free_energy").values<double>();
  const std::span<double> ratios = outputs.at("ratios").values<double>();
  const trg::Model& model = setup.runs[point];
  std::vector<std::pair<std::string, double>> found{{"free_energy", f[point]}};
  for (int order = 0; order < model.orders(); ++order) {
    // One that some points lack is left out for all, so that the table is whole.
    const bool everywhere = order < setup.impurities || !setup.scans_field;
    if (const auto mean = order_of(setup, outputs, point, order); mean && everywhere)
      found.emplace_back(order == 0 ? "magnetization" : "nematic_order", *mean);
  }
  if (const auto& near = setup.points[point].in_temperature) {
    const double slope = (f[near->above] - f[near->below]) / (2 * near->step);
    const double curvature =
        (f[near->above] - 2 * f[point] + f[near->below]) / (near->step * near->step);
    found.emplace_back("energy", f[point] - model.temperature * slope);
    found.emplace_back("specific_heat", -model.temperature * curvature);
  }
  if (const auto& near = setup.points[point].in_field) {
    const double rise = order_of(setup, outputs, near->above, 0).value() -
                        order_of(setup, outputs, near->below, 0).value();
    const bool jumps = model.field == 0 && rise > largest_linear_rise;
    found.emplace_back("susceptibility", jumps ? NAN : rise / (2 * near->step));
  }
  found.emplace_back("ratio_horizontal", ratios[2 * point]);
  found.emplace_back("ratio_vertical", ratios[2 * point + 1]);
  // It is an estimate only in a basis that looks the same from left and right.
  if (!setup.custom())
    found.emplace_back("truncation_error", truncation_error(setup, outputs, point));
  return found;
}

std::map<std::string, std::string> scan_files(const Setup& setup, const Arrays& outputs,
                                              const ScanErrors& errors) {
  const std::string scanned = setup.scans_field ? "field" : "temperature";
  std::string table = "temperature,field";
  std::vector<render::Chart> charts;
  for (const auto& [name, value] : observables_at(setup, outputs, 0)) {
    table += "," + name;
    charts.push_back({name, scanned, setup.log_spacing, {render::Curve{name}}, false});
  }
  for (std::int64_t point = 0; point < std::ssize(setup.points); ++point) {
    const auto error_of = [&](const std::string& name) {
      return !errors.empty() && errors[point].contains(name) ? errors[point].at(name) : 0;
    };
    const trg::Model& model = setup.runs[point];
    const double x = setup.scans_field ? model.field : model.temperature;
    table += fmt::format("\n{},{}", model.temperature, model.field);
    auto chart = charts.begin();
    for (const auto& [name, value] : observables_at(setup, outputs, point)) {
      table += fmt::format(",{}", value);
      auto& plotted = (chart++)->curves[0].points;
      if (!std::isfinite(value)) continue;
      plotted.push_back({x,
                         {value, value - error_of(name), value + error_of(name)},
                         fmt::format("{} {:.8g}: {:.12g}", scanned, x, value)});
    }
  }
  std::map<std::string, std::string> files{{"scan.csv", table + "\n"}};
  if (!errors.empty()) files["errors.csv"] = errors_table(setup, errors);
  if (setup.points.size() > 1) files["scan.svg"] = render::charts_file(charts);
  return files;
}

}  // namespace reprise::harness::trg_adapter
