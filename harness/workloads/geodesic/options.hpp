// The settings of one case: the user's, over those that a scene declares. All throws InputError.
#pragma once

#include "formats/scenes/script.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/geodesic/accuracy.hpp"
#include "reference/geodesic/camera.hpp"

namespace reprise::harness::geodesic_adapter {

// Parameters that a scene may declare too. An error names the line that declared one.
class SceneParameters : public ParameterSet {
 public:
  using ParameterSet::ParameterSet;

  // Takes from a scene what the user has not set.
  void take(const scenes::Declaration& declaration);

  bool is_set(const auto& member) const {
    return given(member) || origins.contains(key_of(member));
  }
  void require(bool holds, const std::string& message, const auto&... members) const {
    if (!holds) refuse(message, {key_of(members)...});
  }
  // A key is a parameter's name, or one such as "disc section".
  [[noreturn]] void refuse(const std::string& message, const std::vector<std::string>& keys) const;
  geodesic::Vec three_numbers(const std::string& member, double min, double max) const;

  std::map<std::string, std::string> origins;  // FILE:LINE, by key.
  std::set<std::string> overridden;            // What the scene declared in vain.

 protected:
  double length(double* member, const char* name, const char* value, double min, const char* help) {
    return number(member, name, value, {min, 1e6}, help, {"M"});
  }
  double angle(double* member, const char* name, const char* value, const char* help,
               ParameterRange range = {-1e9, 1e9}) {
    return number(member, name, value, range, help, {"degrees"});
  }
};

enum class Mode { image, deflection };

// Those of the metrics follow `mode`. They are read by name, as a new metric brings its own.
struct Params : SceneParameters {
  using SceneParameters::SceneParameters;
  using Observer = geodesic::Observer;

  Mode mode = choice(&mode, "mode", {{"image", Mode::image}, {"deflection", Mode::deflection}},
                     "Setting `impact` implies deflection");
  std::string scene_file =
      file(&scene_file, "scene", "In Lua. A parameter that is set here overrides it");
  std::string variables =
      text(&variables, "variables", unset, "Values for the scene's own, such as size=2,tilt=30");

  double distance = length(&distance, "distance", "30", 1, "The camera's r");
  double inclination =
      angle(&inclination, "inclination", "80", "theta, from the spin's axis", {0, 180});
  double azimuth = angle(&azimuth, "azimuth", "0", "The camera's phi");
  Observer observer = choice(&observer, "observer",
                             {{"zamo", Observer::zamo},
                              {"static", Observer::at_rest},
                              {"orbiting", Observer::orbiting},
                              {"falling", Observer::falling},
                              {"moving", Observer::moving}},
                             "How the camera moves. Setting `velocity` implies moving");
  std::string velocity = text(&velocity, "velocity", unset,
                              "Along r, theta and phi, as the ZAMO measures it", {.is_list = true});
  double yaw = angle(&yaw, "yaw", "0", "Turns the view from the hole to the right");
  double pitch = angle(&pitch, "pitch", "0", "Then upwards");
  double roll = angle(&roll, "roll", "0", "Then clockwise");
  bool is_parallel = choice(&is_parallel, "projection", {{"pinhole", false}, {"parallel", true}},
                            "Rays from a point, or from a plane");
  double fov = angle(&fov, "fov", "70", "A pinhole's, from left to right", {1e-6, 179});
  double span = length(&span, "span", "110", 1e-6, "The plane's width");

  int width = number(&width, "width", "160", {1, 32768}, "In pixels", {.also = "cols"});
  int height = number(&height, "height", "90", {1, 32768}, "In pixels", {.also = "rows"});
  int supersample =
      number(&supersample, "supersample", "1", {1, 8}, "Rays along each side of a pixel");
  double exposure = number(&exposure, "exposure", "1", {0, 1e6}, "Multiplies all light");
  bool delay = flag(&delay, "delay", "false", "Also map the light's travel time. Spheres imply it");
  int frames = number(&frames, "frames", "1", {1, 9999}, "Of a sequence");
  double time = number(&time, "time", "0", {-1e5, 1e5}, "Of the first frame", {"M"});
  double interval = number(&interval, "interval", "2", {0, 1e5}, "Between frames", {"M"});

  bool has_disc = flag(&has_disc, "disc", "true", "A scene has one only if it declares one");
  double disc_inner =
      length(&disc_inner, "disc_inner", unset, 1, "Unset: the innermost stable orbit");
  double disc_outer = length(&disc_outer, "disc_outer", "15", 1, "Its outer edge");
  double temperature =
      number(&temperature, "temperature", "4500", {500, 1e6}, "Of the disc's hottest ring", {"K"});
  double rings = number(&rings, "rings", "0", {0, 1}, "The contrast of a pattern on the disc");
  std::string orbits =
      text(&orbits, "orbits", unset, "Radii of spheres on circular orbits. A scene can say more",
           {.is_list = true});
  double sphere_radius = length(&sphere_radius, "sphere_radius", "1", 1e-3, "For `orbits`");
  std::string sky = choice(&sky, "sky", {"stars", "grid", "black"}, "The background");
  std::string panorama =
      file(&panorama, "panorama", "In place of `sky`: an equirectangular PNG or JPEG");
  double sky_radius = length(&sky_radius, "sky_radius", unset, 10, "Unset: infinity");

  double impact = length(&impact, "impact", "10", -1e6, "For deflection: L / E");
  std::optional<double> last_impact =
      number(&last_impact, "last_impact", unset, {-1e6, 1e6}, "The end of a sweep from `impact`",
             {"M", "impact_to"});
  std::int64_t rays =
      number(&rays, "rays", unset, {1, 1e8}, "Of the sweep. Unset: 101", {.also = "points"});

  double accuracy = number(&accuracy, "accuracy", "1e-7", {1e-9, 1e-2},
                           "The error that each run must stay within");
  std::optional<double> tolerance = number(&tolerance, "tolerance", unset, {1e-15, 1e-4},
                                           "Of an adaptive step. Unset: from `accuracy`");
  std::optional<double> step =
      number(&step, "step", unset, {1e-5, 1}, "A fixed step's dt / r. Unset: from `accuracy`");
  int max_steps =
      number(&max_steps, "max_steps", "1000000", {1, 1e8}, "A ray that needs more is unfinished");
};

// The keys of a scene's `sphere { ... }`.
struct SphereParams : SceneParameters {
  using SceneParameters::SceneParameters;

  double radius = length(&radius, "radius", "1", 1e-3, "In its rest frame");
  double orbit = length(&orbit, "orbit", unset, 1, "The r of a circular orbit");
  bool is_retrograde = flag(&is_retrograde, "retrograde", "false", "Of that orbit");
  double distance =
      length(&distance, "distance", unset, 1, "In place of `orbit`: r at t = 0, in free fall");
  double inclination =
      angle(&inclination, "inclination", "90", "theta, from the spin's axis", {0, 180});
  double azimuth = angle(&azimuth, "azimuth", "0", "phi at t = 0");
  std::string velocity = text(&velocity, "velocity", "0,0,0", "At t = 0", {.is_list = true});
  double temperature =
      number(&temperature, "temperature", "6500", {500, 1e6}, "Of its surface", {"K"});
  std::string colour = text(&colour, "colour", "1,1,1", "Multiplies its red, green and blue");
};

const std::vector<Parameter>& parameters();
// `metric`, and then those of all metrics.
const std::vector<Parameter>& metric_parameters();
// The names of those that only mode=image has.
std::vector<std::string> picture_parameters();
// Whether setting one parameter makes an earlier value of another, or of itself, meaningless.
bool replaces(const std::string& changed, const std::string& name);
geodesic::Metric choose_metric(const SceneParameters& options);

// How an implementation integrates.
enum class Design { strict, adaptive, fixed, taylor, lanes };

// The scene has been run, and the metric chosen.
struct Options : Params {
  explicit Options(const Request& request);

  // With what a camera that is a function of time declares then. It shares no values with this.
  Params at_time(double when) const;
  // Warnings of what the user set in vain.
  std::vector<std::string> idle_settings() const;
  geodesic::Accuracy aim() const { return {accuracy, sensitivity, tolerance, step, max_steps}; }
  geodesic::Integrator integrator(Design design) const;
  // A port in FP32 is allowed 2^13 of its roundoffs.
  double limit_for(std::optional<DType> precision) const {
    return std::max(accuracy, precision.value_or(DType::f64) == DType::f64 ? 0 : 0x1p-11);
  }
  // What both modes declare, after their outputs.
  void declare_rays(std::int64_t count, Problem& problem) const;

  std::uint64_t seed;
  std::shared_ptr<scenes::Script> script;  // Null without a scene.
  geodesic::Metric metric;
  double sensitivity = 1;
};

}  // namespace reprise::harness::geodesic_adapter
