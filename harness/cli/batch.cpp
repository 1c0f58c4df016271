#include "harness/cli/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <iostream>

#include "harness/report/conclude.hpp"
#include "harness/report/pool.hpp"
#include "harness/support/build_info.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

std::string label(const Case& task) {
  return task.workload + "/" + task.name;
}

template <class Action>
void naming_the_case(const Case& task, const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", label(task), error.what()));
  }
}

Machine probe_machine(Supervisor& supervisor, const RunRequest& request,
                      const std::vector<PreparedCase>& cases, int device) {
  // Asking for a device other than the first means that one is expected.
  const bool required = request.require_gpu || device != 0;
  Machine machine =
      supervisor.probe(required || std::ranges::any_of(cases, &PreparedCase::wants_gpu), device);
  if (required && !machine.gpu && !supervisor.interrupt()) {
    throw NoGpuError(
        fmt::format("no usable GPU as device {}: {}", device, machine.no_gpu_reason.value_or("")));
  }
  for (const PreparedCase& prepared : cases) {
    if (!machine.gpu) break;
    naming_the_case(prepared.task(), [&] { prepared.require_device_memory(*machine.gpu); });
  }
  return machine;
}

std::vector<Machine> probe_machines(Supervisor& supervisor, const RunRequest& request,
                                    const std::vector<PreparedCase>& cases) {
  std::vector<Machine> machines;
  for (const int device :
       request.devices.empty() ? std::vector{request.options.device} : request.devices) {
    const Machine& machine =
        machines.emplace_back(probe_machine(supervisor, request, cases, device));
    if (hardware_of(machine) != hardware_of(machines.front()) && !supervisor.interrupt()) {
      throw InputError(fmt::format("--devices mixes {} and {}: one report cannot hold both",
                                   hardware_of(machines.front()), hardware_of(machine)));
    }
  }
  return machines;
}

}  // namespace

std::vector<PreparedCase> prepare_cases(const Workloads& workloads, std::vector<Case> tasks,
                                        const RunRequest& request) {
  std::vector<PreparedCase> cases;
  for (Case& task : tasks) {
    if (request.time_limit) task.time_limit = request.time_limit;
    naming_the_case(task, [&] { cases.emplace_back(workloads, task).require_host_memory(); });
  }
  return cases;
}

Batch::Batch(const Invocation& invocation, const RunRequest& request,
             std::vector<PreparedCase> cases)
    : request_(request),
      cases_(std::move(cases)),
      supervisor_(invocation.executable, request.options),
      machines_(probe_machines(supervisor_, request, cases_)),
      report_{machines_.front(), invocation.executable, invocation.command} {}

void Batch::run(const Show& show, const RunFolder* folder) {
  if (build_info().build_type != "release" && !request_.options.once) {
    std::cerr << "warning: this is not a release build, so its times mean little\n";
  }
  for (int repetition = 0; repetition < request_.repetitions; ++repetition) {
    std::atomic<std::size_t> next = report_.cases.size();
    report_.cases.resize(next + cases_.size());
    const auto work = [&](const Machine& machine) {
      for (std::size_t turn = next++; turn < report_.cases.size(); turn = next++)
        take_turn(turn, machine, show, folder);
    };
    std::vector<std::future<void>> others;
    for (const Machine& machine : std::span(machines_).subspan(1))
      others.push_back(std::async(std::launch::async, work, machine));
    work(machines_.front());
    for (std::future<void>& other : others) other.get();
    if (supervisor_.interrupt() || refused_ > 0) break;
  }
  if (const auto signal = supervisor_.interrupt()) report_.interrupted = signal_name(*signal);
}

CaseOutcome Batch::run_turn(std::size_t turn, const Machine& machine, const RunFolder* folder) {
  const PreparedCase& prepared = cases_[turn % cases_.size()];
  const bool silent = supervisor_.interrupt().has_value();
  CheckpointOptions checkpoints = request_.checkpoints;
  const bool alone = cases_.size() * request_.repetitions == 1;
  // A case on its own keeps its last states, from which it is soon judged and saved again.
  if (folder != nullptr && !alone) {
    if (const auto record = folder->finished(turn, prepared.blank_record(), machine))
      return {*record};
  }
  if (folder != nullptr && !silent) checkpoints.folder = folder->states_of(turn);
  const std::string heading = fmt::format(
      "[{}/{}] {}", turn + 1, cases_.size() * request_.repetitions, label(prepared.task()));
  std::optional<ProgressLine> line;
  if (!silent && machines_.size() == 1) line.emplace(heading);
  if (!silent && !line) std::cerr << heading + "\n";
  // A run with checkpoints is expected to be long.
  const double time_limit =
      prepared.task().time_limit.value_or(folder != nullptr ? INFINITY : default_time_limit);
  CaseOutcome outcome = supervisor_.run(
      prepared, machine, time_limit,
      [&](const std::string& activity) {
        if (line) line->show(activity);
      },
      checkpoints);
  const bool done =
      !outcome.bad_input && !supervisor_.interrupt() && outcome.record.status != Status::error;
  if (folder != nullptr && done && !alone) folder->finish(turn, outcome.record, machine);
  return outcome;
}

void Batch::take_turn(std::size_t turn, const Machine& machine, const Show& show,
                      const RunFolder* folder) {
  const bool silent = supervisor_.interrupt().has_value();
  auto [record, bad_input] = run_turn(turn, machine, folder);
  record.repetition = static_cast<int>(turn / cases_.size());
  const std::scoped_lock lock(screen_);
  report_.cases[turn] = record;
  if (bad_input) {
    ++refused_;
    std::cerr << fmt::format("reprise: {}: {}\n", record.label(), record.reason.value_or(""));
  } else if (!silent && record.repetition + 1 == request_.repetitions) {
    std::vector<CaseRecord> repetitions;
    for (std::size_t i = turn % cases_.size(); i <= turn; i += cases_.size())
      repetitions.push_back(report_.cases[i]);
    show(pool_repetitions(repetitions).front(), cases_[turn % cases_.size()].workload());
  }
}

int Batch::exit_status() const {
  if (const auto signal = supervisor_.interrupt()) return exit_by_signal + *signal;
  return static_cast<int>(refused_ > 0 ? ExitStatus::bad_input
                                       : harness::exit_status(report_.cases));
}

}  // namespace reprise::harness
