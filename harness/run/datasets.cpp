#include "harness/run/datasets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "harness/support/build_info.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/json.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_suite_bytes = 4 << 20;
constexpr std::size_t max_cases = 10000;

using Fields = std::map<std::string, Json>;

// An object's members under their proper names. A null counts as left out.
Fields fields_of(const Json& object, const std::vector<std::string>& keys) {
  if (!object.is_object()) {
    throw InputError(fmt::format("expected an object in {{ }}, not {:.40}", to_text(object)));
  }
  Fields fields;
  for (const auto& [key, value] : object.items()) {
    const std::string& name = keys[index_of_name("key", key, keys)];
    if (!value.is_null() && !fields.emplace(name, value).second) {
      throw InputError(fmt::format("the key \"{}\" appears twice", name));
    }
  }
  return fields;
}

std::string scalar_text(const std::string& key, const Json& value) {
  if (value.is_structured()) {
    throw InputError(fmt::format("\"{}\" must be one value, not {:.40}", key, to_text(value)));
  }
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

std::string required_text(const Fields& fields, const std::string& key) {
  if (!fields.contains(key)) throw InputError(fmt::format("\"{}\" is missing", key));
  return scalar_text(key, fields.at(key));
}

std::vector<Setting> read_settings(const Json& params, const Workload& workload,
                                   const Path& folder) {
  const std::vector<std::string> names = names_of(workload.parameters);
  if (!params.is_object()) throw InputError("\"params\" must be an object, such as {\"n\": 100}");
  std::vector<Setting> settings;
  for (const auto& [key, value] : params.items()) {
    const Parameter& parameter = workload.parameters[index_of_name("parameter", key, names)];
    if (value.is_null()) continue;
    std::string text = scalar_text(key, value);
    const Value parsed = parse_value(parameter, text);
    if (parameter.type == ParameterType::file) text = folder / to_string(parsed);
    settings.push_back({parameter.name, text});
  }
  return settings;
}

Case read_case(const Json& entry, const Fields& suite, const Workloads& workloads,
               const Path& folder) {
  Fields fields = fields_of(
      entry, {"workload", "case", "params", "seed", "impls", "time_limit", "description"});
  const Workload& workload = find_workload(
      workloads, required_text(fields.contains("workload") ? fields : suite, "workload"));
  Case task{.workload = workload.name, .name = required_text(fields, "case")};
  const auto is_reserved = [](unsigned char c) { return c == '/' || c < ' '; };
  if (task.name.empty() || std::ranges::any_of(task.name, is_reserved)) {
    throw InputError("\"case\" must be a name on one line, without '/'");
  }
  if (fields.contains("params")) task.settings = read_settings(fields["params"], workload, folder);
  if (fields.contains("seed")) task.seed = parse_seed(required_text(fields, "seed"));
  if (fields.contains("time_limit")) {
    task.time_limit = parse_seconds("time_limit", required_text(fields, "time_limit"));
  }
  const std::vector<std::string> impls = names_of(workload.implementations);
  for (const Json& name : fields["impls"]) {
    task.impls.push_back(impls[index_of_name("implementation", scalar_text("impls", name), impls)]);
  }
  return task;
}

}  // namespace

Path datasets_folder() {
  const char* chosen = std::getenv("REPRISE_DATASETS");
  return chosen != nullptr ? chosen : build_info().datasets;
}

std::vector<Case> read_suite(const Path& path, const Workloads& workloads) {
  const Json json = read_json(path, max_suite_bytes);
  std::string place = path.string();
  try {
    if (json.contains("schema") && json.contains("benchmarks")) {
      throw InputError("this is a report, not a suite");
    }
    Fields suite = json.is_array() ? Fields{{"cases", json}}
                                   : fields_of(json, {"description", "workload", "cases"});
    const Json& entries = suite["cases"];
    if (!entries.is_array() || entries.empty() || entries.size() > max_cases) {
      throw InputError(fmt::format("\"cases\" must be a list of 1 to {} cases", max_cases));
    }
    std::vector<Case> cases;
    std::set<std::string> names;
    for (const Json& entry : entries) {
      place = fmt::format("{}, case {}", path.string(), cases.size() + 1);
      const Case& task = cases.emplace_back(read_case(entry, suite, workloads, path.parent_path()));
      if (!names.insert(task.workload + "/" + task.name).second) {
        throw InputError(fmt::format("{}/{} appears twice", task.workload, task.name));
      }
    }
    return cases;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", place, error.what()));
  }
}

std::vector<Case> read_builtin_suite(const Workload& workload, const std::string& suite) {
  const Path path = datasets_folder() / workload.name / (suite + ".json");
  if (!std::filesystem::exists(path)) {
    throw EnvironmentError(fmt::format(
        "{} is missing: set REPRISE_DATASETS to the project's datasets folder", path.string()));
  }
  // Relative, so that a report does not record where the project was checked out.
  return read_suite(std::filesystem::proximate(path), {workload});
}

Arrays known_answers(const Workload& workload, const Case& task) {
  const Path path = datasets_folder() / workload.name / "answers.json";
  if (!std::filesystem::exists(path)) return {};
  const Values ours = Parameters(workload.parameters, task.settings).values();
  const Json file = read_json(path, max_suite_bytes);
  for (const Json& entry : file.at("answers")) {
    const auto settings = read_settings(entry.at("params"), workload, path.parent_path());
    const bool same_seed = !entry.contains("seed") || entry["seed"] == task.seed.value();
    if (same_seed && Parameters(workload.parameters, settings).values() == ours) {
      Arrays known;
      for (const auto& [name, value] : entry.at("values").items()) {
        known.emplace(name, value.is_array() ? Array::of<double>({std::ssize(value)}, value)
                                             : Array::of<double>({}, {value.get<double>()}));
      }
      return known;
    }
  }
  return {};
}

}  // namespace reprise::harness
