#include "harness/runner/ports/spec_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "harness/core/support/within.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t most_implementations = 200;
// An author's program may be slow, and is not being debugged.
constexpr double studys_time_limit = 900;

bool exchanges_files(const Spec& spec) {
  return !spec.inputs.empty() || !spec.make_inputs.empty() ||
         std::ranges::any_of(spec.outputs, [](const auto& output) {
           return output.second.layout.file != standard_output_file;
         });
}

void read_options(const Fields& fields, Port& port) {
  if (fields.contains("time")) port.time_pattern = required_text(fields, "time");
  if (fields.contains("precision"))
    port.precision = parse_precision(required_text(fields, "precision"));
  if (fields.contains("time_limit"))
    port.time_limit = parse_seconds("time_limit", required_text(fields, "time_limit"));
}

std::vector<Port> points_of(const Port& port, const Json& sweep, const Spec& spec) {
  static const std::regex word("[A-Za-z]\\w*");
  if (!sweep.is_object() || sweep.size() != 1 || !sweep.front().is_array() ||
      sweep.front().empty() || !std::regex_match(sweep.begin().key(), word))
    throw InputError(R"("sweep" must give one setting a list, as in {"steps": [10, 100]})");
  const bool has_only_arrays = std::ranges::none_of(spec.outputs, [](const auto& output) {
    const SpecArray& array = output.second;
    return array.estimated() || array.layout.format == FileFormat::verbatim ||
           !std::isnan(array.fill_value.value_or(NAN));
  });
  if (spec.outputs.empty() || !has_only_arrays)
    throw InputError(
        "a sweep measures errors, so it needs outputs that are all plain arrays, with no fill "
        "value but NaN");
  const std::string key = sweep.begin().key();
  if (std::ranges::count(spec.sizes, key) > 0)
    throw InputError(fmt::format("{} is a size, which all implementations share", key));
  std::vector<Port> points;
  for (const Json& value : sweep.front()) {
    Port& point = points.emplace_back(port);
    point.swept = {{key, scalar_text(key, value)}};
    point.name += fmt::format("[{}={}]", key, point.swept.front().value);
    if (point.name != printable(point.name) || point.name.find('/') != std::string::npos)
      throw InputError("the values of a sweep must be on one line, without '/'");
  }
  return points;
}

std::vector<Port> read_entry(const std::string& name, const Json& entry, Port port,
                             const Spec& spec) {
  return within(name.substr(0, 60), [&] {
    static const std::regex word(R"([A-Za-z][\w.+-]{0,59})");
    if (!std::regex_match(name.substr(0, 100), word))
      throw InputError("a name must be a letter, then up to 59 letters, digits and . _ + -");
    const Fields fields =
        fields_of(entry.is_object() ? entry : Json{{"command", entry}},
                  {"command", "time", "precision", "time_limit", "sweep", "description"});
    port.name = name;
    port.program = required_text(fields, "command");
    read_options(fields, port);
    if (!port.is_program() && !fields.contains("time")) port.time_pattern.clear();
    return fields.contains("sweep") ? points_of(port, fields.at("sweep"), spec) : std::vector{port};
  });
}

Port without_a_sweep(const std::vector<Port>& read) {
  if (!read.front().swept.empty())
    throw InputError("only an implementation can have a \"sweep\", and it needs a \"reference\"");
  return read.front();
}

void read_implementations(const Json& entries, const Port& common, Spec& spec) {
  if (!entries.is_object() || entries.empty())
    throw InputError(R"("implementations" must name each command, as in {"mine": "./a.out {n}"})");
  for (const auto& [name, entry] : entries.items()) {
    std::ranges::move(read_entry(name, entry, common, spec),
                      std::back_inserter(spec.implementations));
    if (spec.implementations.size() > most_implementations)
      throw InputError(fmt::format("it has over {} implementations", most_implementations));
  }
}

void require_distinct_names(const Spec& spec) {
  std::vector<std::string> names{spec.reference->name};
  for (const Port& port : spec.implementations) {
    if (std::ranges::any_of(names, std::bind_front(same_name, port.name)))
      throw InputError(fmt::format("there are two implementations named {}", port.name));
    names.push_back(port.name);
  }
}

}  // namespace

void read_code(const Fields& fields, Spec& spec) {
  const bool is_study = fields.contains("implementations") || fields.contains("claims");
  Port common{.directory = spec.directory.empty() ? "." : spec.directory};
  if (is_study) {
    common.time_limit = studys_time_limit;
    common.seconds_of_calls = 0;  // Each turn checks it again.
    common.takes_folder = exchanges_files(spec);
  }
  read_options(fields, common);
  for (const auto& [key, code] :
       {std::pair(reference_name, &spec.reference), {port_name, &spec.port}}) {
    if (fields.contains(key))
      *code = without_a_sweep(read_entry(key, fields.at(key), common, spec));
  }
  if (!is_study) {
    if (spec.outputs.empty()) throw InputError("\"outputs\" must name one array or more");
    return;
  }
  if (fields.contains("claims")) spec.claims = to_text(fields.at("claims"));
  if (spec.port) spec.implementations.push_back(*spec.port);
  if (fields.contains("implementations"))
    read_implementations(fields.at("implementations"), common, spec);
  if (!spec.reference && !spec.implementations.empty()) {
    spec.reference = without_a_sweep(spec.implementations);
    spec.implementations.erase(spec.implementations.begin());
  }
  if (spec.implementations.empty())
    throw InputError(R"(a study needs "implementations" beside its "reference", or two of them)");
  require_distinct_names(spec);
}

}  // namespace reprise::harness
