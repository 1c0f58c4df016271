#include "harness/runner/cases/datasets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "harness/core/support/within.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/cases/sweep.hpp"
#include "harness/runner/ports/spec.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_suite_bytes = 4 << 20;

std::vector<Setting> read_settings(const Json& params, const Workload& workload,
                                   const Path& folder) {
  if (!params.is_object()) throw InputError("\"params\" must be an object, such as {\"n\": 100}");
  std::vector<Setting> settings;
  for (const auto& [key, value] : params.items()) {
    std::string text = value.is_null() ? "" : scalar_text(key, value);
    const Parameter parameter = find_parameter(workload.parameters, {key, text});
    if (value.is_null()) continue;
    const Value parsed = parse_value(parameter, text);
    if (parameter.type == ParameterType::file) text = folder / to_string(parsed);
    settings.push_back({parameter.name, text});
  }
  return settings;
}

std::vector<Sweep> read_sweeps(const Json& object, const Workload& workload, const Path& folder) {
  const auto is_list = [](const Json& values) { return values.is_array() && !values.empty(); };
  if (!object.is_object() || !std::all_of(object.begin(), object.end(), is_list))
    throw InputError(R"("sweep" must give each parameter a list, as in {"n": [10, 100]})");
  std::vector<Sweep> sweeps;
  for (const auto& [key, values] : object.items()) {
    Sweep& sweep = sweeps.emplace_back(Sweep{key});
    for (const Json& value : values) {
      for (const Setting& setting : read_settings({{key, value}}, workload, folder))
        sweep.values.push_back(setting.value);
    }
  }
  return sweeps;
}

std::vector<Case> read_case(const Json& entry, const Fields& suite, const Workloads& workloads,
                            const Path& folder) {
  Fields fields = fields_of(entry, {"workload", "spec", "port", "precision", "case", "params",
                                    "sweep", "seed", "impls", "time_limit", "description"});
  Case task;
  if (fields.contains("spec")) {
    task = spec_cases(folder / required_text(fields, "spec"), "", "").back();
    if (fields.contains("port")) throw InputError("a spec names its own port");
  } else {
    task.workload =
        workloads.find(required_text(fields.contains("workload") ? fields : suite, "workload"))
            .name;
    if (fields.contains("port"))
      task.port = {required_text(fields, "port"), folder.empty() ? "." : folder};
  }
  if (fields.contains("precision")) {
    if (!task.port) throw InputError("\"precision\" is for a port");
    task.port->precision = parse_precision(required_text(fields, "precision"));
  }
  const Workload workload = workload_of(task, workloads);
  task.name = required_text(fields, "case");
  task.settings.clear();
  const auto is_reserved = [](unsigned char c) { return c == '/' || c < ' '; };
  if (task.name.empty() || std::ranges::any_of(task.name, is_reserved)) {
    throw InputError("\"case\" must be a name on one line, without '/'");
  }
  if (fields.contains("params")) task.settings = read_settings(fields["params"], workload, folder);
  if (fields.contains("seed")) task.seed = parse_seed(required_text(fields, "seed"));
  if (fields.contains("time_limit")) {
    task.time_limit = parse_seconds("time_limit", required_text(fields, "time_limit"));
  }
  if (task.port && task.time_limit) task.port->time_limit = *task.time_limit;
  const std::vector<std::string> impls = names_of(workload.implementations);
  for (const Json& name : fields["impls"]) {
    task.impls.push_back(impls[index_of_name("implementation", scalar_text("impls", name), impls)]);
  }
  if (!fields.contains("sweep")) return {task};
  return sweep_points(task, read_sweeps(fields["sweep"], workload, folder), workload);
}

// The place of the first setting that differs in every case, and so can name them: "n=256".
std::optional<std::size_t> naming_setting(const Spec& spec) {
  for (std::size_t i = 0; i < spec.cases.front().size(); ++i) {
    std::set<std::string> values;
    for (const std::vector<Setting>& each : spec.cases) {
      const std::string& value = each[i].value;
      if (value == printable(value) && value.find_first_of("/[]") == std::string::npos)
        values.insert(value);
    }
    if (values.size() == spec.cases.size()) return i;
  }
  return std::nullopt;
}

// A report of an earlier release lacks the parameters that came later.
bool is_same_problem(const Values& reported, const Workload& workload,
                     const std::vector<Setting>& settings) {
  const Request request({workload.parameters, settings});
  workload.prepare(request);  // It fills in those that follow from others.
  return !reported.empty() && std::ranges::includes(request.parameters->values(), reported);
}

std::vector<TimedApart> read_program(const Json& entry, const Workload& workload,
                                     const Values& parameters, const std::string& card) {
  Fields program = fields_of(entry, {"name", "source", "date", "card", "scope", "times"});
  if (required_text(program, "card") != card) return {};
  std::vector<TimedApart> found;
  for (const Json& time : program["times"]) {
    Fields fields = fields_of(time, {"params", "seconds", "note"});
    TimedApart timed{required_text(program, "name"),
                     parse_seconds("seconds", required_text(fields, "seconds")),
                     card,
                     required_text(program, "date"),
                     required_text(program, "source"),
                     required_text(program, "scope")};
    if (fields.contains("note")) timed.scope += " " + required_text(fields, "note");
    if (is_same_problem(parameters, workload,
                        read_settings(fields["params"], workload, workload.datasets)))
      found.push_back(timed);
  }
  return found;
}

}  // namespace

std::vector<Case> read_suite(const Path& path, const Workloads& workloads) {
  const Json json = read_json(path, max_suite_bytes);
  if (json.contains("outputs") || json.contains("implementations") || json.contains("claims"))
    return spec_cases(path, "", "");
  std::string place = path.string();
  return within(place, [&] {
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
    int number = 0;
    for (const Json& entry : entries) {
      place = fmt::format("{}, case {}", path.string(), ++number);
      for (const Case& task : read_case(entry, suite, workloads, path.parent_path())) {
        cases.push_back(task);
        if (!names.insert(task.workload + "/" + task.name).second)
          throw InputError(fmt::format("{}/{} appears twice", task.workload, task.name));
      }
      if (cases.size() > max_cases)
        throw InputError(fmt::format("the sweeps make over {} cases", max_cases));
    }
    return cases;
  });
}

std::vector<Case> spec_cases(const Path& path, const std::string& reference,
                             const std::string& port) {
  const Spec spec = read_spec(path);
  const auto choose = [&](const char* key, const std::string& given,
                          const std::optional<Port>& own) -> Port {
    if (!given.empty()) return {.program = given, .time_pattern = own ? own->time_pattern : ""};
    if (!own)
      throw InputError(
          fmt::format("{0} has no \"{1}\", and no --{1} was given", path.string(), key));
    return *own;
  };
  const bool is_study = !spec.implementations.empty() && port.empty();
  const std::optional<std::size_t> naming = naming_setting(spec);
  std::vector<Case> cases;
  cases.reserve(spec.cases.size());
  for (const std::vector<Setting>& settings : spec.cases) {
    Case task{.workload = spec.name,
              .name = fmt::to_string(cases.size() + 1),
              .settings = settings,
              .spec = path};
    if (is_study) {
      task.implementations = spec.implementations;
      if (naming) task.name = settings[*naming].key + "=" + settings[*naming].value;
    } else {
      task.port = choose(port_name, port, spec.port);
    }
    task.reference = choose(reference_name, reference, spec.reference);
    cases.push_back(std::move(task));
  }
  return cases;
}

std::vector<Case> read_builtin_suite(const Workload& workload, const std::string& suite) {
  const Path path = workload.datasets / (suite + ".json");
  if (!std::filesystem::exists(path)) {
    if (workload.is_users) return {{.workload = workload.name, .name = "default"}};
    throw EnvironmentError(fmt::format(
        "{} is missing: set REPRISE_DATASETS to the project's datasets folder", path.string()));
  }
  // Relative, so that a report does not record where the project was checked out.
  return read_suite(std::filesystem::proximate(path), Workloads(workload));
}

Arrays known_answers(const Workload& workload, const Case& task) {
  const Path path = workload.datasets / "answers.json";
  if (!std::filesystem::exists(path)) return {};
  const Values ours = Parameters(workload.parameters, task.settings, task.choices).values();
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

std::vector<TimedApart> timed_apart(const Workload& workload, const Values& parameters,
                                    const Machine& machine) {
  const Path path = workload.datasets / "peers.json";
  if (!machine.gpu || workload.datasets.empty() || !std::filesystem::exists(path)) return {};
  const Json json = read_json(path, max_suite_bytes);
  return within(path, [&] {
    std::vector<TimedApart> found;
    Fields file = fields_of(json, {"peers"});
    for (const Json& entry : file["peers"]) {
      std::ranges::move(read_program(entry, workload, parameters, machine.gpu->name),
                        std::back_inserter(found));
    }
    return found;
  });
}

}  // namespace reprise::harness
