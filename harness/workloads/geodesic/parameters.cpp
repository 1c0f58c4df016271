#include <boost/mp11/algorithm.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "harness/core/support/text.hpp"
#include "harness/workloads/geodesic/options.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

Parameter in(const char* unit, Parameter parameter) {
  parameter.unit = unit;
  return parameter;
}

Parameter length(const char* name, const char* value, double min, const char* help) {
  return in("M", real_parameter(name, value, min, 1e6, help));
}

Parameter angle(const char* name, const char* value, const char* help) {
  return in("degrees", real_parameter(name, value, -1e9, 1e9, help));
}

Parameter inclination(const char* value) {
  return in("degrees", real_parameter("inclination", value, 0, 180, "theta, from the spin's axis"));
}

Parameter temperature(const char* value, const char* help) {
  return in("K", real_parameter("temperature", value, 500, 1e6, help));
}

Parameter other(ParameterType type, const char* name, const char* value, const char* help) {
  return {.name = name, .type = type, .default_value = value, .help = help};
}

std::vector<Parameter> declare_metrics() {
  std::vector<Parameter> found{{.name = "metric",
                                .type = ParameterType::choice,
                                .help = "Unset: the first that has the parameters that are set"}};
  for (geodesic::Metric& metric : all_metrics()) {
    found.front().choices.push_back(name_of(metric));
    const auto add = [&](double value, const geodesic::MetricParameter& p) {
      if (std::ranges::count(names_of(found), p.name) > 0) return;
      found.push_back(real_parameter(p.name, "", p.min, p.max, ""));
      found.back().help = fmt::format("{}. Unset: {} for {}", p.help, value, name_of(metric));
    };
    std::visit([&](auto& given) { given.each_parameter(add); }, metric);
  }
  return found;
}

std::vector<Parameter> declare_all() {
  using enum ParameterType;
  std::vector<Parameter> all{
      choice_parameter("mode", {"image", "deflection"}, "Setting `impact` implies deflection"),
      other(file, "scene", "", "In Lua. A parameter that is set here overrides it"),
      other(text, "variables", "", "Values for the scene's own, such as size=2,tilt=30"),

      length("distance", "30", 1, "The camera's r"),
      inclination("80"),
      angle("azimuth", "0", "The camera's phi"),
      choice_parameter("observer", {"zamo", "static", "orbiting", "falling", "moving"},
                       "How the camera moves. Setting `velocity` implies moving"),
      other(text, "velocity", "", "Along r, theta and phi, as the ZAMO measures it"),
      angle("yaw", "0", "Turns the view from the hole to the right"),
      angle("pitch", "0", "Then upwards"),
      angle("roll", "0", "Then clockwise"),
      choice_parameter("projection", {"pinhole", "parallel"}, "Rays from a point, or from a plane"),
      in("degrees", real_parameter("fov", "70", 1e-6, 179, "A pinhole's, from left to right")),
      length("span", "110", 1e-6, "The plane's width"),

      integer_parameter("width", "160", 1, 32768, "In pixels").also("cols"),
      integer_parameter("height", "90", 1, 32768, "In pixels").also("rows"),
      integer_parameter("supersample", "1", 1, 8, "Rays along each side of a pixel"),
      real_parameter("exposure", "1", 0, 1e6, "Multiplies all light"),
      other(boolean, "delay", "false", "Also map the light's travel time. Spheres imply it"),
      integer_parameter("frames", "1", 1, 9999, "Of a sequence"),
      in("M", real_parameter("time", "0", -1e5, 1e5, "Of the first frame")),
      in("M", real_parameter("interval", "2", 0, 1e5, "Between frames")),

      other(boolean, "disc", "true", "A scene has one only if it declares one"),
      length("disc_inner", "", 1, "Unset: the innermost stable orbit"),
      length("disc_outer", "15", 1, "Its outer edge"),
      temperature("4500", "Of the disc's hottest ring"),
      real_parameter("rings", "0", 0, 1, "The contrast of a pattern on the disc"),
      other(text, "orbits", "", "Radii of spheres on circular orbits. A scene can say more"),
      length("sphere_radius", "1", 1e-3, "For `orbits`"),
      choice_parameter("sky", {"stars", "grid", "black"}, "The background"),
      other(file, "panorama", "", "In place of `sky`: an equirectangular PNG or JPEG"),
      length("sky_radius", "", 10, "Unset: infinity"),

      in("M", real_parameter("impact", "10", -1e6, 1e6, "For deflection: L / E")),
      in("M", real_parameter("last_impact", "", -1e6, 1e6, "The end of a sweep from `impact`")
                  .also("impact_to")),
      integer_parameter("rays", "", 1, 1e8, "Of the sweep. Unset: 101").also("points"),

      real_parameter("accuracy", "1e-7", 1e-9, 1e-2, "The error that each run must stay within"),
      real_parameter("tolerance", "", 1e-15, 1e-4, "Of an adaptive step. Unset: from `accuracy`"),
      real_parameter("step", "", 1e-5, 1, "A fixed step's dt / r. Unset: from `accuracy`"),
      integer_parameter("max_steps", "1000000", 1, 1e8, "A ray that needs more is unfinished")};
  const std::vector<Parameter>& metrics = metric_parameters();
  all.insert(all.begin() + 1, metrics.begin(), metrics.end());
  return all;
}

}  // namespace

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> all = declare_all();
  return all;
}

const std::vector<Parameter>& metric_parameters() {
  static const std::vector<Parameter> all = declare_metrics();
  return all;
}

const std::vector<Parameter>& sphere_parameters() {
  using enum ParameterType;
  static const std::vector<Parameter> all{
      length("radius", "1", 1e-3, "In its rest frame"),
      length("orbit", "", 1, "The r of a circular orbit"),
      other(boolean, "retrograde", "false", "Of that orbit"),
      length("distance", "", 1, "In place of `orbit`: r at t = 0, in free fall"),
      inclination("90"),
      angle("azimuth", "0", "phi at t = 0"),
      other(text, "velocity", "0,0,0", "At t = 0"),
      temperature("6500", "Of its surface"),
      other(text, "colour", "1,1,1", "Multiplies its red, green and blue")};
  return all;
}

std::vector<std::string> picture_parameters() {
  const std::vector<std::string> names = names_of(parameters());
  return {std::ranges::find(names, "distance"), std::ranges::find(names, "impact")};
}

std::vector<geodesic::Metric> all_metrics() {
  std::vector<geodesic::Metric> metrics;
  boost::mp11::mp_for_each<geodesic::Metric>([&](auto metric) { metrics.emplace_back(metric); });
  return metrics;
}

std::string name_of(const geodesic::Metric& metric) {
  return std::visit([](const auto& given) { return given.name; }, metric);
}

}  // namespace reprise::harness::geodesic_adapter
