#include "harness/workloads/geodesic/setup.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"
#include "reference/geodesic/observer.hpp"
#include "reference/geodesic/worldline.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;

std::map<std::string, double> values_of_variables(const Parameters& parameters) {
  std::map<std::string, double> values;
  if (!parameters.has("variables")) return values;
  std::vector<std::string> pairs;
  boost::split(pairs, parameters.text("variables"), boost::is_any_of(",;"));
  for (const std::string& pair : pairs) {
    if (boost::trim_copy(pair).empty()) continue;
    if (pair.find('=') == std::string::npos)
      throw InputError(fmt::format("variables must be like size=2.5,tilt=30, but has '{}'", pair));
    const auto [name, text] = parse_setting(pair);
    const Value value = parse_value({.name = name, .type = ParameterType::real}, text);
    if (!values.emplace(name, std::get<double>(value)).second)
      throw InputError(fmt::format("variable '{}' is set twice", name));
  }
  return values;
}

void require_known(const std::map<std::string, double>& values, const Script* script) {
  for (const auto& [name, value] : values) {
    if (script == nullptr || script->variables.empty())
      throw InputError(fmt::format("variable '{}' is set, but no scene declares any", name));
    const std::string known =
        script->variables[index_of_name("variable", name, names_of(script->variables))].name;
    if (known != name)
      throw InputError(fmt::format("the scene spells variable '{}' as '{}'", name, known));
  }
}

// Returns the names of its parameters.
std::set<std::string> fill(Metric& metric, const Options& options) {
  std::set<std::string> names;
  const auto take = [&](double& value, const MetricParameter& parameter) {
    names.insert(parameter.name);
    if (options.has(parameter.name)) value = options.real(parameter.name);
  };
  std::visit([&](auto& given) { given.each_parameter(take); }, metric);
  return names;
}

Metric choose_metric(Options& options) {
  std::set<std::string> all_names;
  std::vector<Metric> metrics = all_metrics();
  for (Metric& metric : metrics) all_names.merge(fill(metric, options));
  // The user's parameter of another metric replaces the scene's metric, as its name would.
  const auto is_users = [&](const std::string& name) {
    return options.given(name) && options.real(name) != 0;
  };
  const bool user_decides = !options.given("metric") && std::ranges::any_of(all_names, is_users);
  const auto asks_for = [&](const std::string& name) {
    return user_decides ? is_users(name) : options.has(name) && options.real(name) != 0;
  };
  const auto missing_from = [&](Metric& metric) {
    const std::set<std::string> own = fill(metric, options);
    const auto found = std::ranges::find_if(
        all_names, [&](const auto& name) { return asks_for(name) && !own.contains(name); });
    return found == all_names.end() ? "" : *found;
  };
  const auto is_named = [&](Metric& metric) {
    return options.has("metric") && name_of(metric) == options.text("metric");
  };
  const auto suits = [&](Metric& metric) { return missing_from(metric).empty(); };
  auto chosen = std::ranges::find_if(metrics, is_named);
  if (chosen == metrics.end() || (user_decides && !suits(*chosen)))
    chosen = std::ranges::find_if(metrics, suits);
  options.require(chosen != metrics.end(), {"metric section"},
                  fmt::format("no metric has all of {}", fmt::join(all_names, " and ")));
  const std::string missing = missing_from(*chosen);
  options.require(missing.empty(), {missing, "metric"},
                  fmt::format("the metric {} has no {}", name_of(*chosen), missing));

  options.resolve("metric", name_of(*chosen));
  for (const std::string& name : all_names) options.resolve(name, {});
  const auto record = [&](double value, const MetricParameter& p) {
    options.resolve(p.name, value);
  };
  std::visit([&](auto& given) { given.each_parameter(record); }, *chosen);
  return *chosen;
}

Disc disc_of(const Options& options, const Metric& metric) {
  const Disc disc{options.has("disc_inner") ? options.real("disc_inner")
                                            : innermost_stable_orbit(metric, prograde),
                  options.real("disc_outer"), static_cast<float>(options.real("temperature")),
                  static_cast<float>(options.real("rings"))};
  const double least = photon_orbit(metric, prograde);
  options.require(
      disc.inner > least, {"disc_inner"},
      fmt::format(
          "disc_inner must be beyond the photon orbit, {:.6g}, as no gas can orbit inside it",
          least));
  options.require(disc.outer > disc.inner, {"disc_outer", "disc_inner"},
                  fmt::format("disc_outer must be beyond the inner edge, {:.6g}", disc.inner));
  return disc;
}

}  // namespace

Request::Request(const Parameters& parameters, std::uint64_t seed) : options(parameters) {
  const std::map<std::string, double> values = values_of_variables(parameters);
  if (parameters.has("scene")) {
    script = run_script(parameters.text("scene"), values, seed);
    for (const Declaration& declaration : script->declarations) {
      if (declaration.section != "sphere") options.declare(declaration);
    }
    const bool has_disc = options.is_set("disc section") || options.given("disc_inner") ||
                          options.given("disc_outer");
    if (!options.given("disc")) options.resolve("disc", has_disc);
  }
  require_known(values, script.get());
  options.require_exclusive("panorama", {"sky"});
  metric = choose_metric(options);
}

Setup::Setup(const Request& request) : metric(request.metric) {
  const Options& options = request.options;
  const auto rays_along = [&](const char* side) {
    return static_cast<int>(options.integer(side) * options.integer("supersample"));
  };
  scene = {.frames = options.integer("frames"),
           .width = rays_along("width"),
           .height = rays_along("height"),
           .parallel_rays = options.text("projection") == "parallel",
           .disc = options.boolean("disc") ? disc_of(options, metric) : Disc{},
           .exposure = static_cast<float>(options.real("exposure"))};

  double farthest = 0;
  for (int frame = 0; frame < scene.frames; ++frame) {
    const double time = options.real("time") + frame * options.real("interval");
    Options now = options;
    if (const auto moved = request.script ? request.script->camera_at(time) : std::nullopt)
      now.declare(*moved);
    now.require(now.text("projection") == options.text("projection"), {"projection"},
                "projection cannot be set by the camera's function. Declare it in camera { ... }");
    cameras.push_back(place_camera(now, metric, time));
    farthest = std::max(
        farthest, now.real("distance") +
                      (scene.parallel_rays
                           ? std::hypot(1, 1.0 * scene.height / scene.width) * now.real("span") / 2
                           : 0));
  }

  scene.timeline = timeline_for(cameras.front().time, cameras.back().time, farthest);
  place_spheres(request, *this);
  scene.keeps_time = scene.sphere_count > 0 || options.boolean("delay");
  if (options.has("sky_radius")) {
    scene.sky.radius = options.real("sky_radius");
    options.require(scene.sky.radius > farthest, {"sky_radius"},
                    fmt::format("sky_radius must be beyond the camera, at {:.6g}", farthest));
  }
  bound_scene(metric, worldlines, scene);

  // Errors made deep in the well are magnified on the way out, and a sphere moves on while an
  // error in a long travel time passes.
  for (const Camera& camera : cameras) {
    const double lapse = LocalFrame(metric, camera.position).lapse;
    sensitivity = std::clamp(std::pow(2 * lapse * lapse, -2), sensitivity, 1e4);
  }
  if (scene.sphere_count > 0) sensitivity = std::max(sensitivity, farthest / 200);
}

}  // namespace reprise::harness::geodesic_adapter
