#include "harness/workloads/geodesic/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

struct Key {
  std::string name;       // In a scene.
  std::string parameter;  // Empty if it is the same.
};

std::vector<Key> keys_of(const std::string& section) {
  static const std::map<std::string, std::vector<Key>> sections{
      {"camera",
       {{"distance"},
        {"inclination"},
        {"azimuth"},
        {"observer"},
        {"velocity"},
        {"yaw"},
        {"pitch"},
        {"roll"},
        {"projection"},
        {"fov"},
        {"span"}}},
      {"image", {{"width"}, {"height"}, {"supersample"}, {"exposure"}, {"delay"}}},
      {"frames", {{"count", "frames"}, {"start", "time"}, {"interval"}}},
      {"disc", {{"inner", "disc_inner"}, {"outer", "disc_outer"}, {"temperature"}, {"rings"}}},
      {"sky", {{"name", "sky"}, {"panorama"}, {"radius", "sky_radius"}}},
      {"integrator", {{"accuracy"}, {"tolerance"}, {"step"}, {"max_steps"}}}};
  if (sections.contains(section)) return sections.at(section);
  std::vector<Key> keys;
  for (const Parameter& parameter : section == "sphere" ? sphere_parameters() : metric_parameters())
    keys.push_back({parameter.name == "metric" ? "name" : parameter.name, parameter.name});
  return keys;
}

// A scene from a stranger may show only what came with it.
std::string beside(const Path& scene, const Path& file) {
  if (file.is_absolute() || std::ranges::count(file, Path("..")) > 0) {
    throw InputError(fmt::format(
        "'{}' is outside the scene's folder. Use --set panorama=FILE for that", file.string()));
  }
  return scene.parent_path() / file;
}

}  // namespace

bool replaces(const std::string& changed, const std::string& name) {
  return changed == name || (changed == "sky" && name == "panorama") ||
         (changed == "observer" && name == "velocity") ||
         (changed == "velocity" && name == "observer") ||
         (changed == "metric" &&
          std::ranges::count(metric_parameters(), name, &Parameter::name) > 0);
}

void Options::forget_what_is_replaced_by(const std::string& changed,
                                         const std::set<std::string>& kept) {
  for (const Parameter& parameter : parameters()) {
    const std::string& name = parameter.name;
    if (replaces(changed, name) && !kept.contains(name) && origins_.erase(name) > 0)
      resolve(name, parameter.default_value.empty()
                        ? Value()
                        : parse_value(parameter, parameter.default_value));
  }
}

void Options::declare(const Declaration& declaration) {
  const std::string& section = declaration.section;
  const std::vector<Parameter>& declared = section == "sphere" ? sphere_parameters() : parameters();
  const std::vector<Key> keys = keys_of(section);
  std::set<std::string> declared_here;
  try {
    for (const auto& [typed, text] : declaration.settings) {
      const std::string spelt = same_name(typed, "color") ? "colour" : typed;
      const Key& key = keys[index_of_name(section + " key", spelt, names_of(keys))];
      const std::string& name = key.parameter.empty() ? key.name : key.parameter;
      const Value value = name == "panorama" ? beside(this->text("scene"), text)
                                             : parse_value(find_parameter(declared, {name}), text);
      const auto overrides = [&](const Parameter& other) {
        return given(other.name) && replaces(other.name, name);
      };
      if (std::ranges::any_of(declared, overrides)) continue;
      declared_here.insert(name);
      forget_what_is_replaced_by(name, declared_here);
      resolve(name, value);
      origins_[name] = declaration.origin;
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", declaration.origin, error.what()));
  }
  origins_[section + " section"] = declaration.origin;
}

void Options::require(bool holds, std::initializer_list<std::string> names,
                      const std::string& message) const {
  if (holds) return;
  for (const std::string& name : names) {
    if (origins_.contains(name)) throw InputError(origins_.at(name) + ": " + message);
  }
  throw InputError(message);
}

std::vector<std::string> idle_settings(const Options& options) {
  std::vector<std::string> warnings;
  const auto unless = [&](bool applies, const std::vector<std::string>& names, const char* reason) {
    for (const std::string& name : names) {
      if (!applies && options.given(name))
        warnings.push_back(fmt::format("{} has no effect {}", name, reason));
    }
  };
  if (options.text("mode") == "deflection") {
    unless(false, picture_parameters(), "on a deflection, which is equatorial and from infinity");
    return warnings;
  }
  unless(options.text("projection") == "pinhole", {"fov"}, "on parallel rays");
  unless(options.text("projection") == "parallel", {"span"}, "without projection=parallel");
  unless(options.has("orbits"), {"sphere_radius"}, "without orbits");
  unless(options.boolean("disc"), {"disc_inner", "disc_outer", "temperature", "rings"},
         "without a disc");
  return warnings;
}

}  // namespace reprise::harness::geodesic_adapter
