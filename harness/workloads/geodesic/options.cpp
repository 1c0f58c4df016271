#include "harness/workloads/geodesic/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness::lensing {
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

void Options::declare(const Declaration& declaration) {
  const std::string& section = declaration.section;
  const std::vector<Parameter>& declared = section == "sphere" ? sphere_parameters() : parameters();
  const std::vector<Key> keys = keys_of(section);
  try {
    for (const auto& [typed, text] : declaration.settings) {
      const std::string spelt = same_name(typed, "color") ? "colour" : typed;
      const Key& key = keys[index_of_name(section + " key", spelt, names_of(keys))];
      const std::string& name = key.parameter.empty() ? key.name : key.parameter;
      const Value value = name == "panorama" ? beside(this->text("scene"), text)
                                             : parse_value(find_parameter(declared, {name}), text);
      if (given(name)) continue;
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

}  // namespace reprise::harness::lensing
