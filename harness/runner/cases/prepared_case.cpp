#include "harness/runner/cases/prepared_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "harness/core/report/conclude.hpp"
#include "harness/core/support/commit.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/ports/spec_workload.hpp"
#include "harness/runner/ports/with_port.hpp"

namespace reprise::harness {
namespace {

// The rig's outputs, the first and last copies of them, and the reference's.
constexpr double host_output_copies = 4;
// To check a GPU's steps, two more rigs of the reference are held at once, and a state of each.
constexpr double stepping_output_copies = 8;
constexpr double stepping_rigs = 3;

Request request_of(const Case& task, const Workload& workload) {
  Request request({workload.parameters, task.settings, task.choices}, task.seed.value());
  request.is_timed = task.is_timed;
  return request;
}

}  // namespace

Workload workload_of(const Case& task, const Workloads& workloads, bool load_port) {
  const auto own = [&](const Path& path) {
    Spec spec = read_spec(path);
    if (task.port) override_with(task.port->allowance, task.port->ignore, spec);
    return spec_workload(spec, task.reference.value(), load_port);
  };
  Workload workload = task.spec ? own(*task.spec) : workloads.find(task.workload);
  const std::vector<Port> ports = task.ports();
  return ports.empty() ? workload
                       : with_ports(std::move(workload), ports, task.is_study(), load_port);
}

std::vector<Setting> neutral_settings(const Workload& workload) {
  for (const Parameter& parameter : workload.parameters) {
    if (!parameter.default_value.empty()) return {{parameter.name, parameter.default_value}};
  }
  return {};
}

PreparedCase::PreparedCase(const Workloads& workloads, Case task, bool load_port)
    : task_(std::move(task)),
      workload_(std::make_unique<Workload>(workload_of(task_, workloads, load_port))),
      request_(request_of(task_, *workload_)),
      problem_(workload_->prepare(request_)) {
  select_implementations();
  for (const Port& code : task_.all_code())
    std::ranges::move(code.files(), std::back_inserter(programs_));
  std::ranges::copy(problem_.programs, std::back_inserter(programs_));
  for (const std::string& program : programs_) note_input(program);
  for (const auto& [name, value] : parameters().values()) {
    if (parameters().is_file(name)) note_input(to_string(value));
  }
  files_ = log_.files();
}

void PreparedCase::select_implementations() {
  std::vector<std::string> named = task_.impls;
  for (const Implementation& implementation : workload_->implementations) {
    if (std::ranges::count(task_.impls, implementation.name) > 0)
      named.push_back(problem_.plan(implementation).stand_in);
  }
  for (const Implementation& implementation : workload_->implementations) {
    if (implementations_.empty() || named.empty() ||
        (implementation.role == Role::port && task_.port) ||
        std::ranges::count(named, implementation.name) > 0) {
      implementations_.push_back(implementation);
    }
  }
}

PreparedCase PreparedCase::choosing(const std::vector<Setting>& settings) const {
  Case task = task_;
  task.choices.add(settings);
  return {Workloads(*workload_), task};
}

bool PreparedCase::wants_gpu() const {
  return std::ranges::count(implementations_, Processor::gpu, &Implementation::processor) > 0;
}

double PreparedCase::least_gpu_seconds(const GpuInfo& gpu) const {
  double seconds = 0;
  for (const Implementation& implementation : implementations_) {
    if (implementation.processor == Processor::gpu)
      seconds += least_seconds(problem_.plan(implementation).work, gpu);
  }
  return seconds;
}

// On the GPU, of the least demanding implementation: the others are skipped if they do not fit.
double PreparedCase::bytes_needed(const Problem& problem, Processor processor) const {
  const Plan reference = problem.plan(implementations_.front());
  const double inputs = total_bytes(problem.input_specs());
  const double outputs = total_bytes(reference.outputs);
  if (processor == Processor::cpu && wants_gpu() && problem.division.kind == Division::Kind::steps)
    return inputs + stepping_output_copies * outputs + stepping_rigs * reference.working_bytes;
  if (processor == Processor::cpu)
    return inputs + std::max(host_output_copies * outputs, 2 * outputs + reference.working_bytes);

  std::optional<double> working;
  for (const Implementation& implementation : implementations_) {
    if (implementation.processor != Processor::gpu) continue;
    const Plan plan = problem.plan(implementation);
    if (plan.unsupported.empty())
      working = std::min(plan.working_bytes, working.value_or(plan.working_bytes));
  }
  return inputs + outputs + working.value_or(0);
}

std::string PreparedCase::largest_that_fits(Processor processor, double available) const {
  const std::string& name = workload_->capacity_parameter;
  if (name.empty() || !parameters().has(name)) return "";
  const auto fits = [&](std::int64_t value) {
    const Request lowered = request_of(task_, *workload_);
    lowered.parameters->resolve(name, value);
    return bytes_needed(workload_->prepare(lowered), processor) <= available;
  };
  const auto values = std::views::iota(std::int64_t{1}, parameters().integer(name));
  const auto largest = std::ranges::partition_point(values, fits) - values.begin();
  if (largest == 0) return "";
  return fmt::format("; the largest {} that fits is {}", name, static_cast<std::int64_t>(largest));
}

void PreparedCase::require_memory(Processor processor, double available,
                                  const std::string& owner) const {
  const double needed = bytes_needed(problem_, processor);
  if (needed <= available) return;
  std::string settings;
  for (const auto& [key, value] : task_.settings) settings += fmt::format("{}={} ", key, value);
  throw InputError(fmt::format("{}needs {} of memory, and {} has {}{}", settings,
                               format_quantity(needed, "B"), owner, format_quantity(available, "B"),
                               largest_that_fits(processor, available)));
}

void PreparedCase::require_host_memory() const {
  require_memory(Processor::cpu, usable_memory_bytes(), "this machine");
}

void PreparedCase::require_device_memory(const GpuInfo& gpu) const {
  if (wants_gpu()) require_memory(Processor::gpu, static_cast<double>(gpu.memory_bytes), "the GPU");
}

CaseRecord PreparedCase::blank_record() const {
  CaseRecord record{.workload = workload_->name,
                    .name = task_.name,
                    .params = parameters().values(),
                    .seed = {task_.seed.value()}};
  if (!problem_.random_stream.empty()) record.random_stream = problem_.random_stream;
  record.source_hash = workload_->source_hash;
  for (const Implementation& implementation : implementations_) {
    record.runs.push_back({.impl = implementation.name,
                           .role = implementation.role,
                           .processor = implementation.processor,
                           .from_paper = implementation.from_paper});
  }
  return record;
}

// A command that starts in a suite's or a spec's folder is left to that file, or says where it
// starts.
std::vector<std::string> PreparedCase::port_options() const {
  const Port& port = *task_.port;
  std::vector<std::string> words{task_.spec ? "--spec=" + *task_.spec : workload_->name};
  if (task_.spec && task_.reference->directory.empty())
    words.insert(words.end(), {"--reference", task_.reference->program});
  if (port.directory.empty()) {
    words.insert(words.end(), {"--port", port.program});
  } else if (!task_.spec) {
    words.insert(words.end(),
                 {"--port", !port.is_program() ? (Path(port.directory) / port.program).string()
                                               : shell_command({"env", "-C", port.directory}) +
                                                     " " + port.program});
  }
  if (!port.precision.empty()) words.push_back("--precision=" + port.precision);
  if (port.margin) words.push_back(fmt::format("--margin={}", *port.margin));
  for (const auto& [name, value] : {std::pair("tolerance", port.allowance.tolerance),
                                    {"rtol", port.allowance.rtol},
                                    {"atol", port.allowance.atol}}) {
    if (value) words.push_back(fmt::format("--{}={}", name, *value));
  }
  for (const std::string& pattern : port.ignore) words.push_back("--ignore=" + pattern);
  if (!port.time_pattern.empty()) words.push_back("--time=" + port.time_pattern);
  if (port.runs) words.push_back(fmt::format("--runs={}", *port.runs));
  if (port.time_limit != Port().time_limit)
    words.push_back(fmt::format("--time-limit={}", port.time_limit));
  return words;
}

// In the --set form, which needs no suite file and takes the seed as it is.
std::string PreparedCase::repeat_command(const std::string& executable,
                                         const RunOptions& options) const {
  std::vector<Setting> settings =
      task_.settings.empty() ? neutral_settings(*workload_) : task_.settings;
  // The --seed below must not become one that the user never gave.
  if (workload_->has_seed_parameter && !parameters().given("seed"))
    settings.push_back({"seed", "none"});
  std::vector<std::string> words{executable, "run", workload_->name};
  if (task_.port) {
    words = {executable, "validate"};
    std::ranges::copy(port_options(), std::back_inserter(words));
  } else if (task_.is_study()) {
    words = {executable, "run", "--suite=" + task_.spec.value(), "--case=" + task_.name};
    if (task_.name == "custom" || task_.name.ends_with(']'))
      words.back() = "--case=" + spec_cases(*task_.spec, "", "").back().name;
  }
  for (const auto& [key, value] : settings) {
    words.insert(words.end(), {"--set", fmt::format("{}={}", key, value)});
  }
  words.insert(words.end(), {"--seed", std::to_string(task_.seed.value())});
  if (options.device != 0) words.insert(words.end(), {"--device", std::to_string(options.device)});
  if (task_.port) return shell_command(words);
  for (const std::string& name : task_.impls) words.insert(words.end(), {"--impl", name});
  if (options.once) words.emplace_back("--once");
  if (options.corrupt) words.emplace_back("--corrupt");
  if (!options.baselines) words.emplace_back("--no-baselines");
  if (options.min_gpu_seconds != RunOptions().min_gpu_seconds) {
    words.insert(words.end(), {"--min-time", fmt::to_string(options.min_gpu_seconds)});
  }
  if (task_.time_limit)
    words.insert(words.end(), {"--time-limit", fmt::to_string(*task_.time_limit)});
  if (options.reference_seconds != RunOptions().reference_seconds) {
    words.insert(words.end(), {"--reference-limit", fmt::to_string(options.reference_seconds)});
  }
  return shell_command(words);
}

std::optional<std::string> users_commit(const std::vector<PreparedCase>& cases) {
  const auto theirs = std::ranges::find_if(
      cases, [](const PreparedCase& prepared) { return !prepared.programs().empty(); });
  if (theirs == cases.end()) return std::nullopt;
  const std::vector<Port> ports = theirs->task().ports();
  const std::optional<Port> port = ports.empty() ? std::nullopt : std::optional(ports.back());
  std::vector<std::string> files = port ? port->files() : theirs->programs();
  // An interpreter may lie in a checkout of its own, as pyenv's does.
  if (port && files.size() > 1) files.erase(files.begin());
  std::vector<Path> folders;
  folders.reserve(files.size() + 1);
  for (const std::string& file : files) folders.push_back(Path(file).parent_path());
  // A program that was built outside its sources is usually started from them.
  folders.emplace_back(port ? port->directory : "");
  return commit_of(folders);
}

}  // namespace reprise::harness
