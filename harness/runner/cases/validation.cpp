#include "harness/runner/cases/validation.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "harness/core/support/errors.hpp"
#include "harness/runner/cases/building.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/cases/selection.hpp"

namespace reprise::harness {
namespace {

// A spec has no larger cases to give, so its own are drawn again.
constexpr int thorough_repeats = 5;
constexpr std::int64_t warp = 32;
constexpr std::int64_t tile = 1024;
constexpr double most_watched_work = 4e6;

double work_of(const PreparedCase& prepared) {
  return prepared.problem().plan(prepared.implementations().front()).work.amount;
}

std::vector<Case> drawn_again_if(bool thorough, std::vector<Case> cases) {
  const std::size_t count = cases.size();
  for (std::size_t i = count; thorough && i < thorough_repeats * count; ++i) {
    cases.push_back(cases[i % count]);
    cases.back().name += fmt::format(".{}", i / count);
  }
  return cases;
}

std::vector<Case> cases_of_workload(const Validation& validation, const Workload& workload) {
  if (validation.port.program.empty())
    throw InputError("give the port to check with --port, or start one with --init");
  std::vector<Case> cases{{.workload = workload.name}};
  if (!validation.cases.empty()) {
    cases.clear();
    for (const std::vector<Setting>& settings : validation.cases)
      cases.push_back({workload.name, std::to_string(cases.size() + 1), settings});
    cases = drawn_again_if(validation.thorough, cases);
  } else if (validation.settings.empty()) {
    const auto has = [&](const char* suite) {
      return std::filesystem::exists(workload.datasets / fmt::format("{}.json", suite));
    };
    cases = read_builtin_suite(workload, has("validate") ? "validate" : "quick");
    if (validation.thorough && has("thorough"))
      std::ranges::move(read_builtin_suite(workload, "thorough"), std::back_inserter(cases));
  }
  for (Case& task : cases) task.port.emplace(validation.port.program);
  return cases;
}

std::vector<Case> cases_of_spec(const Validation& validation) {
  std::vector<Case> cases =
      spec_cases(validation.spec, validation.reference, validation.port.program);
  if (cases.front().is_study())
    throw InputError(fmt::format("{0} is a study: run `reproduce --spec {0}`, or name a --port",
                                 validation.spec));
  build_specs(cases);
  if (!validation.settings.empty()) return {cases.back()};
  return drawn_again_if(validation.thorough, cases);
}

// "f32,f64", "1..4096", "..64" or, for text, "8,8|16,16".
bool allows(Parameter parameter, const std::string& list, const Value& value) {
  // Text that the case took as one number.
  if (std::holds_alternative<double>(value)) parameter.type = ParameterType::real;
  std::vector<std::string> items;
  boost::split(items, list, boost::is_any_of(parameter.type == ParameterType::text ? "|" : ",|"));
  const bool is_number =
      parameter.type == ParameterType::integer || parameter.type == ParameterType::real;
  bool allowed = value.index() == 0;
  for (const std::string& item : items) {
    const std::size_t dots = is_number ? item.find("..") : std::string::npos;
    const std::string least = item.substr(0, dots);
    const std::string most = dots == std::string::npos ? item : item.substr(dots + 2);
    const bool above = (is_number && least.empty()) || value >= parse_value(parameter, least);
    const bool below = (is_number && most.empty()) || value <= parse_value(parameter, most);
    allowed |= above && below;
  }
  return allowed;
}

}  // namespace

void set(Case& task, const Setting& setting) {
  std::erase_if(task.settings, [&](const Setting& old) { return same_name(old.key, setting.key); });
  task.settings.push_back(setting);
}

std::vector<Case> validation_cases(const Validation& validation, std::uint64_t seed,
                                   const Workloads& workloads) {
  if (validation.workload.empty() && validation.spec.empty()) {
    throw InputError(
        "validate needs a WORKLOAD with --port, or --spec, or --expected with --got (see --help)");
  }
  std::vector<Case> cases = validation.spec.empty()
                                ? cases_of_workload(validation, workloads.find(validation.workload))
                                : cases_of_spec(validation);
  for (Case& task : cases) {
    Port port = validation.port;
    port.program = task.port->program;
    port.directory = task.port->directory;
    if (port.time_pattern.empty()) port.time_pattern = task.port->time_pattern;
    if (port.precision.empty()) port.precision = task.port->precision;
    if (port.time_limit == Port().time_limit) port.time_limit = task.port->time_limit;
    task.port = port;
    if (task.reference)
      task.reference->time_limit = std::max(task.reference->time_limit, port.time_limit);
    task.seed = derive_seed(seed, task);
  }
  if (validation.settings.empty()) return cases;
  Case& task = cases.front();
  const Parameters given(workload_of(task, workloads).parameters, validation.settings);
  std::erase_if(task.settings, [&](const Setting& base) { return given.given(base.key); });
  std::ranges::copy(validation.settings, std::back_inserter(task.settings));
  task.name = "custom";
  task.seed = seed;
  return cases;
}

std::string unsupported_part(const std::vector<Setting>& supports, const PreparedCase& prepared) {
  const std::vector<Parameter>& parameters = prepared.workload().parameters;
  std::string reason;
  for (const auto& [key, list] : supports) {
    const Parameter parameter = find_parameter(parameters, {key, list});
    const Value value = prepared.blank_record().params[parameter.name];
    if (!allows(parameter, list, value))
      reason = fmt::format("{}={} is not supported", parameter.name, to_string(value));
  }
  return reason;
}

std::vector<std::size_t> cases_to_sanitize(const std::vector<const PreparedCase*>& passed) {
  const auto positions = std::views::iota(std::size_t{0}, passed.size());
  const auto work = [&](std::size_t i) { return work_of(*passed[i]); };
  const auto ragged_sizes = [&](std::size_t i) {
    Values values = passed[i]->blank_record().params;
    return std::ranges::count_if(passed[i]->workload().porting.sizes, [&](const std::string& name) {
      const auto* size = std::get_if<std::int64_t>(&values[name]);
      return size != nullptr && *size > warp && *size % warp != 0;
    });
  };
  const std::size_t small = std::ranges::min(
      positions, {}, [&](std::size_t i) { return std::pair(work(i) < warp, work(i)); });
  const std::size_t edge = std::ranges::max(positions, {}, [&](std::size_t i) {
    const bool is_quick = work(i) <= most_watched_work;
    return std::tuple(i != small, is_quick, ragged_sizes(i), is_quick ? work(i) : -work(i));
  });
  return small == edge ? std::vector{small} : std::vector{small, edge};
}

std::optional<Case> smaller_to_sanitize(const PreparedCase& prepared) {
  if (work_of(prepared) <= most_watched_work) return std::nullopt;
  std::optional<Case> smaller;
  Values values = prepared.blank_record().params;
  for (const std::string& name : prepared.workload().porting.sizes) {
    const auto* size = std::get_if<std::int64_t>(&values[name]);
    if (size == nullptr || *size < 2 * tile) continue;
    if (!smaller) smaller = prepared.task();
    set(*smaller, {name, fmt::to_string(tile + *size % tile)});
  }
  if (smaller) smaller->name += "-small";
  return smaller;
}

void Reach::add(const PreparedCase& prepared, Status of_the_port) {
  const double work = work_of(prepared);
  Values values = prepared.blank_record().params;
  Kind choices{Choice()};  // One that all cases share.
  for (const Parameter& parameter : prepared.workload().parameters) {
    if (parameter.type == ParameterType::choice || parameter.type == ParameterType::boolean)
      choices.emplace(parameter.name, values[parameter.name]);
  }
  if (of_the_port == Status::skipped) declined_.push_back({prepared.task(), work, choices});
  if (of_the_port != Status::pass) return;
  for (const Choice& choice : choices)
    most_work_passed_[choice] = std::max(most_work_passed_[choice], work);
  ++passed_;
}

std::optional<Case> Reach::declined_beyond() const {
  // Fewer cannot show that it is the kind, and not the size, that the port goes by.
  constexpr int least_cases_of_a_kind = 3;
  const auto is_taken = [&](const Choice& choice) { return most_work_passed_.contains(choice); };
  std::vector<Case> for_their_size;
  for (const Declined& declined : declined_) {
    if (passed_ >= least_cases_of_a_kind && !std::ranges::all_of(declined.choices, is_taken))
      continue;
    for (const Choice& choice : declined.choices) {
      if (is_taken(choice) && declined.work > most_work_passed_.at(choice)) return declined.task;
    }
    for_their_size.push_back(declined.task);
  }
  return std::ssize(for_their_size) > passed_ ? std::optional(for_their_size.back()) : std::nullopt;
}

}  // namespace reprise::harness
