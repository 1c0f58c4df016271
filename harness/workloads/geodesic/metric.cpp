// The metrics' parameters, and the choice of a metric by those that are set.
#include <boost/mp11/algorithm.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/workloads/geodesic/options.hpp"
#include "reference/geodesic/orbits.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using geodesic::Metric;
using geodesic::MetricParameter;

// Each with its default parameters.
std::vector<Metric> all_metrics() {
  std::vector<Metric> metrics;
  boost::mp11::mp_for_each<Metric>([&](auto metric) { metrics.emplace_back(metric); });
  return metrics;
}

std::string name_of(const Metric& metric) {
  return std::visit([](const auto& given) { return given.name; }, metric);
}

void each_parameter(Metric& metric, const auto& visit) {
  std::visit([&](auto& given) { given.each_parameter(visit); }, metric);
}

// Returns the names of its parameters.
std::set<std::string> fill(Metric& metric, const Parameters& values) {
  std::set<std::string> names;
  each_parameter(metric, [&](double& value, const MetricParameter& parameter) {
    names.insert(parameter.name);
    if (values.has(parameter.name)) value = values.real(parameter.name);
  });
  return names;
}

void require_horizon(Metric& metric, const SceneParameters& options) {
  try {
    geodesic::horizon(metric);
  } catch (const std::invalid_argument& error) {
    std::vector<std::string> names, settings;
    each_parameter(metric, [&](double value, const MetricParameter& p) {
      names.emplace_back(p.name);
      settings.push_back(fmt::format("{}={}", p.name, value));
    });
    options.refuse(fmt::format("{}: {}", fmt::join(settings, " and "), error.what()), names);
  }
}

}  // namespace

const std::vector<Parameter>& metric_parameters() {
  static const std::vector<Parameter> all = [] {
    std::vector<Parameter> found{{.name = "metric",
                                  .type = ParameterType::choice,
                                  .help = "Unset: the first that has the parameters that are set"}};
    for (Metric& metric : all_metrics()) {
      found.front().choices.push_back(name_of(metric));
      each_parameter(metric, [&](double value, const MetricParameter& p) {
        const std::string usual = fmt::format("{} for {}", value, name_of(metric));
        const auto known = std::ranges::find(found, p.name, &Parameter::name);
        if (known != found.end()) {
          known->help += ", " + usual;
        } else {
          found.push_back(real_parameter(p.name, "", p.min, p.max, ""));
          found.back().help = fmt::format("{}. Unset: {}", p.help, usual);
        }
      });
    }
    return found;
  }();
  return all;
}

Metric choose_metric(const SceneParameters& options) {
  Parameters& values = options.by_name();
  std::set<std::string> all_names;
  std::vector<Metric> metrics = all_metrics();
  for (Metric& metric : metrics) all_names.merge(fill(metric, values));
  // The user's parameter of another metric replaces the scene's metric, as its name would.
  const auto is_users = [&](const std::string& name) {
    return values.given(name) && values.real(name) != 0;
  };
  const auto is_foreign = [&](const std::string& name) {
    return is_users(name) && (values.has("metric") || !options.overridden.contains(name));
  };
  const bool user_decides = !values.given("metric") && std::ranges::any_of(all_names, is_foreign);
  const auto asks_for = [&](const std::string& name) {
    return user_decides ? is_users(name) : values.has(name) && values.real(name) != 0;
  };
  const auto missing_from = [&](Metric& metric) {
    const std::set<std::string> own = fill(metric, values);
    const auto found = std::ranges::find_if(
        all_names, [&](const auto& name) { return asks_for(name) && !own.contains(name); });
    return found == all_names.end() ? "" : *found;
  };
  const auto is_named = [&](Metric& metric) {
    return values.has("metric") && name_of(metric) == values.text("metric");
  };
  const auto suits = [&](Metric& metric) { return missing_from(metric).empty(); };
  auto chosen = std::ranges::find_if(metrics, is_named);
  if (chosen == metrics.end() || (user_decides && !suits(*chosen)))
    chosen = std::ranges::find_if(metrics, suits);
  if (chosen == metrics.end())
    options.refuse(fmt::format("no metric has all of {}", fmt::join(all_names, " and ")),
                   {"metric section"});
  if (const std::string missing = missing_from(*chosen); !missing.empty())
    options.refuse(fmt::format("the metric {} has no {}", name_of(*chosen), missing),
                   {missing, "metric"});
  require_horizon(*chosen, options);

  values.resolve("metric", name_of(*chosen));
  for (const std::string& name : all_names) values.resolve(name, {});
  each_parameter(*chosen,
                 [&](double value, const MetricParameter& p) { values.resolve(p.name, value); });
  return *chosen;
}

}  // namespace reprise::harness::geodesic_adapter
