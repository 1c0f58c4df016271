#include "harness/workloads/geodesic/options.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/core/workload/lists.hpp"
#include "harness/workloads/geodesic/setup.hpp"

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
  for (const Parameter& parameter :
       section == "sphere" ? parameters_of<SphereParams>() : metric_parameters())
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

std::map<std::string, double> values_of_variables(const std::string& list) {
  std::map<std::string, double> values;
  std::vector<std::string> pairs;
  boost::split(pairs, list, boost::is_any_of(",;"));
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

void require_known(const std::map<std::string, double>& values, const scenes::Script* script) {
  for (const auto& [name, value] : values) {
    if (script == nullptr || script->variables.empty())
      throw InputError(fmt::format("variable '{}' is set, but no scene declares any", name));
    const std::string known =
        script->variables[index_of_name("variable", name, names_of(script->variables))].name;
    if (known != name)
      throw InputError(fmt::format("the scene spells variable '{}' as '{}'", name, known));
  }
}

scenes::Vocabulary vocabulary() {
  scenes::Vocabulary words{{{"disk", "disc"}}, "camera", "disc { outer = 20 }"};
  for (const char* section :
       {"metric", "camera", "image", "frames", "disc", "sky", "sphere", "integrator"})
    words.sections.emplace(section, section);
  return words;
}

}  // namespace

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> all = [] {
    std::vector<Parameter> found = parameters_of<Params>();
    found.insert(found.begin() + 1, metric_parameters().begin(), metric_parameters().end());
    return found;
  }();
  return all;
}

std::vector<std::string> picture_parameters() {
  const std::vector<std::string> names = names_of(parameters());
  return {std::ranges::find(names, "distance"), std::ranges::find(names, "impact")};
}

bool replaces(const std::string& changed, const std::string& name) {
  return changed == name || (changed == "sky" && name == "panorama") ||
         (changed == "observer" && name == "velocity") ||
         (changed == "velocity" && name == "observer") ||
         (changed == "metric" &&
          std::ranges::count(metric_parameters(), name, &Parameter::name) > 0);
}

void SceneParameters::take(const scenes::Declaration& declaration) {
  static const std::vector<Parameter> of_sphere = parameters_of<SphereParams>();
  const std::string& section = declaration.section;
  const std::vector<Parameter>& declared = section == "sphere" ? of_sphere : parameters();
  const std::vector<Key> keys = keys_of(section);
  Parameters& values = by_name();
  std::set<std::string> declared_here;
  try {
    for (const auto& [typed, written] : declaration.settings) {
      const std::string spelt = same_name(typed, "color") ? "colour" : typed;
      const Key& key = keys[index_of_name(section + " key", spelt, names_of(keys))];
      const std::string& name = key.parameter.empty() ? key.name : key.parameter;
      const Value value = name == "panorama"
                              ? beside(values.text("scene"), written)
                              : parse_value(find_parameter(declared, {name}), written);
      const auto overrides = [&](const Parameter& other) {
        return values.given(other.name) && replaces(other.name, name);
      };
      if (std::ranges::any_of(declared, overrides)) {
        overridden.insert(name);
        continue;
      }
      declared_here.insert(name);
      for (const Parameter& earlier : declared) {
        if (!replaces(name, earlier.name) || declared_here.contains(earlier.name) ||
            origins.erase(earlier.name) == 0)
          continue;
        const std::string& usual = earlier.default_value;
        values.resolve(earlier.name, usual.empty() ? Value() : parse_value(earlier, usual));
      }
      values.resolve(name, value);
      origins[name] = declaration.origin;
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", declaration.origin, error.what()));
  }
  origins[section + " section"] = declaration.origin;
  reread();
}

void SceneParameters::refuse(const std::string& message,
                             const std::vector<std::string>& keys) const {
  for (const std::string& key : keys) {
    if (origins.contains(key)) throw InputError(origins.at(key) + ": " + message);
  }
  throw InputError(message);
}

geodesic::Vec SceneParameters::three_numbers(const std::string& member, double min,
                                             double max) const {
  std::vector<double> numbers;
  try {
    numbers = parse_reals(key_of(member), member, min, max);
  } catch (const InputError& error) {
    refuse(error.what(), {key_of(member)});
  }
  require(numbers.size() == 3, key_of(member) + " must be three numbers", member);
  return {numbers[0], numbers[1], numbers[2]};
}

Options::Options(const Request& request) : Params(request), seed(request.seed) {
  const std::map<std::string, double> values = values_of_variables(variables);
  if (has(scene_file)) {
    script = scenes::run_script(scene_file, vocabulary(), values, seed);
    for (const scenes::Declaration& declaration : script->declarations) {
      if (declaration.section != "sphere") take(declaration);
    }
    if (!given(has_disc))
      resolve(has_disc, origins.contains("disc section") || given(disc_inner) || given(disc_outer));
  }
  require_known(values, script.get());
  require_exclusive(panorama, sky);
  metric = choose_metric(*this);
}

Params Options::at_time(double when) const {
  Params then{Request(by_name())};
  then.origins = origins;
  if (const auto moved = script ? script->animated_at(when) : std::nullopt) then.take(*moved);
  return then;
}

std::vector<std::string> Options::idle_settings() const {
  std::vector<std::string> warnings;
  const auto warn = [&](const std::string& name, const char* reason) {
    if (by_name().given(name)) warnings.push_back(fmt::format("{} has no effect {}", name, reason));
  };
  if (mode == Mode::deflection) {
    for (const std::string& name : picture_parameters())
      warn(name, "on a deflection, which is equatorial and from infinity");
    return warnings;
  }
  if (is_parallel) warn(key_of(fov), "on parallel rays");
  if (!is_parallel) warn(key_of(span), "without projection=parallel");
  if (!has(orbits)) warn(key_of(sphere_radius), "without orbits");
  for (const double* member : {&disc_inner, &disc_outer, &temperature, &rings}) {
    if (!has_disc) warn(key_of(*member), "without a disc");
  }
  return warnings;
}

geodesic::Integrator Options::integrator(Design design) const {
  using geodesic::Method;
  if (design == Design::strict) return aim().strict(Method::adaptive);
  if (design == Design::fixed) return aim().of(Method::fixed);
  const bool separates = design != Design::adaptive && geodesic::as_kerr_newman(metric);
  return aim().of(separates ? Method::separated : Method::adaptive);
}

void Options::declare_rays(std::int64_t count, Problem& problem) const {
  problem.units(count, "rays");
  problem.division.least_sample = 8192;
  problem.division.kinds = [](const Arrays& outputs) {
    std::vector<std::uint8_t> kinds(output::fate(outputs).size());
    std::ranges::transform(output::fate(outputs), kinds.begin(), geodesic::kind_of);
    return kinds;
  };
  problem.common.work = {static_cast<double>(count),
                         "rays/s",
                         {{resource::write, total_bytes(problem.common.outputs)}}};
  problem.has_floor = false;
  problem.common.repeatable = true;
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    const auto design = implementation.tag<Design>();
    const bool is_series = design == Design::taylor || design == Design::lanes;
    const bool separates = geodesic::as_kerr_newman(metric).has_value();
    plan.can_finish = implementation.processor == Processor::cpu &&
                      (separates ? is_series : design == Design::adaptive);
    if (separates || !is_series) return;
    plan = {.unsupported = "its equations are Kerr and Newman's"};
    if (implementation.processor == Processor::cpu) return;
    plan.unsupported += ", so `paper` runs";
    plan.stand_in = "paper";
  };
}

}  // namespace reprise::harness::geodesic_adapter
