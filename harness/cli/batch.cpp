#include "harness/cli/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <iostream>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/device/program_trace.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/report/pool.hpp"
#include "harness/core/support/build_info.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/within.hpp"
#include "harness/runner/cases/building.hpp"
#include "harness/runner/run/program_timer.hpp"

namespace reprise::harness {
namespace {

std::string label(const Case& task) {
  return task.workload + "/" + task.name;
}

Machine probe_machine(Supervisor& supervisor, const RunRequest& request,
                      const std::vector<PreparedCase>& cases, int device) {
  // Asking for a device other than the first means that one is expected.
  const bool required = request.require_gpu || device != 0;
  const auto may_use_it = [&](const PreparedCase& prepared) {
    return prepared.wants_gpu() ||
           (!request.options.once && runs_a_program(prepared.task()) && programs_may_use_a_gpu());
  };
  Machine machine = supervisor.probe(required || std::ranges::any_of(cases, may_use_it), device);
  if (required && !machine.gpu && !supervisor.interrupt()) {
    throw NoGpuError(
        fmt::format("no usable GPU as device {}: {}", device, machine.no_gpu_reason.value_or("")));
  }
  for (const PreparedCase& prepared : cases) {
    if (!machine.gpu) break;
    within(label(prepared.task()), [&] { prepared.require_device_memory(*machine.gpu); });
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

std::optional<SaveFolder> open_save_folder(const RunOptions& options,
                                           const std::vector<PreparedCase>& cases) {
  if (options.save.empty()) return std::nullopt;
  if (cases.size() != 1) {
    throw InputError(fmt::format("--save needs one case, and {} are selected: use --case or --set",
                                 cases.size()));
  }
  return std::make_optional<SaveFolder>(options.save,
                                        names_of(cases.front().workload().implementations));
}

RunOptions for_workers(const RunRequest& request) {
  RunOptions options = request.options;
  options.is_repeated = request.repetitions > 1;
  if (!options.save.empty()) options.save = SaveFolder::draft_in(options.save);
  return options;
}

}  // namespace

RunRequest get_ready(RunRequest request, const std::vector<Case>& tasks) {
  constexpr int turns_of_a_study = 5;
  if (request.builds) build_specs(tasks, request.selection.shard.has_value());
  if (request.repetitions == 0) {
    const bool is_study = std::ranges::any_of(tasks, &Case::is_study);
    request.repetitions =
        is_study && !request.options.once && request.options.save.empty() ? turns_of_a_study : 1;
  }
  return request;
}

std::vector<PreparedCase> prepare_cases(const Workloads& workloads, std::vector<Case> tasks,
                                        const RunRequest& request) {
  std::vector<PreparedCase> cases;
  for (Case& task : tasks) {
    if (request.time_limit && task.is_study()) {
      task.reference->time_limit = *request.time_limit;
      for (Port& code : task.implementations) code.time_limit = *request.time_limit;
    } else if (request.time_limit) {
      task.time_limit = request.time_limit;
    }
    within(label(task), [&] { cases.emplace_back(workloads, task).require_host_memory(); });
  }
  return cases;
}

Batch::Batch(const Invocation& invocation, const RunRequest& request,
             std::vector<PreparedCase> cases, ReportDestination& destination,
             std::optional<Shard> shard)
    : request_(request),
      cases_(std::move(cases)),
      destination_(destination),
      save_(open_save_folder(request.options, cases_)),
      supervisor_(invocation.executable, for_workers(request)),
      machines_(probe_machines(supervisor_, request, cases_)),
      report_{.machine = machines_.front(),
              .executable = invocation.executable,
              .command = invocation.command,
              .shard = std::move(shard),
              .users_commit = users_commit(cases_)} {
  if (!report_.shard) return;
  report_.shard->files.clear();
  for (const PreparedCase& prepared : cases_) {
    for (const Path& file : prepared.files()) {
      if (!report_.shard->files.contains(file)) report_.shard->files[file] = hash_file(file);
    }
  }
}

void Batch::run(const Show& show, const RunFolder* folder) {
  if (build_info().build_type != "release" && !request_.options.once) {
    std::cerr << "warning: this is not a release build, so its times mean little\n";
  }
  for (int repetition = 0; repetition < request_.repetitions; ++repetition) {
    std::atomic<std::size_t> next = report_.cases.size();
    for (const PreparedCase& prepared : cases_) {
      CaseRecord& waiting = report_.cases.emplace_back(prepared.blank_record());
      waiting.repetition = repetition;
      waiting.reason = "it was not reached";
      conclude(waiting);
    }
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
  drop_passed_ceilings(report_.cases);
  if (const auto signal = supervisor_.interrupt()) report_.interrupted = signal_name(*signal);
}

CaseOutcome Batch::run_turn(std::size_t turn, const Machine& machine, const RunFolder* folder) {
  const PreparedCase& prepared = cases_[turn % cases_.size()];
  const bool silent = supervisor_.interrupt().has_value();
  CheckpointOptions checkpoints = request_.checkpoints;
  const bool alone = cases_.size() * request_.repetitions == 1;
  // A case on its own keeps its last states, from which it is soon judged and saved again.
  std::optional<FileWatch> files;
  if (folder != nullptr && !alone) {
    if (const auto record = folder->finished(turn, prepared, machine)) return {*record};
    if (!silent) files.emplace(prepared, request_.checkpoints.folder);
  }
  if (folder != nullptr && !silent) checkpoints.folder = folder->states_of(turn);
  const std::string heading = fmt::format(
      "[{}/{}] {}", turn + 1, cases_.size() * request_.repetitions, label(prepared.task()));
  std::optional<ProgressLine> line;
  if (!silent && machines_.size() == 1) line.emplace(heading);
  if (!silent && !line) std::cerr << heading + "\n";
  // A run with checkpoints is expected to be long.
  std::optional<double> time_limit = prepared.task().time_limit;
  if (folder != nullptr && !time_limit) time_limit = INFINITY;
  CaseOutcome outcome = supervisor_.run(
      prepared, machine, time_limit,
      [&](const std::string& activity) {
        if (line) line->show(activity);
      },
      checkpoints);
  if (files && !outcome.bad_input && !supervisor_.interrupt() && is_settled(outcome.record)) {
    if (const auto digests = files->finish())
      folder->finish(turn, outcome.record, machine, *digests);
  }
  return outcome;
}

void Batch::settle_save(const CaseRecord& record) const {
  if (!is_failure(record.status) && record.status != Status::skipped) return save_->accept();
  if (!save_->hold_back()) return;
  std::cerr << fmt::format("What was saved before is kept. This run's outputs are in {}\n",
                           printable(save_->draft()));
}

void Batch::take_turn(std::size_t turn, const Machine& machine, const Show& show,
                      const RunFolder* folder) {
  const bool silent = supervisor_.interrupt().has_value();
  if (save_ && !silent) save_->begin();
  auto [record, bad_input] = run_turn(turn, machine, folder);
  record.repetition = static_cast<int>(turn / cases_.size());
  const std::scoped_lock lock(screen_);
  report_.cases[turn] = record;
  if (save_ && !silent) settle_save(record);
  const bool is_last = machines_.size() == 1 && turn + 1 == cases_.size() * request_.repetitions;
  if (!bad_input && !is_last && !supervisor_.interrupt()) destination_.keep_progress(report_);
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

std::string Batch::store_report() {
  // With nothing to tell, an older report is worth more than a new one.
  if (refused_ > 0 && refused_ == report_.cases.size()) return "";
  return destination_.store(report_, !report_.interrupted && refused_ == 0);
}

int Batch::exit_status() const {
  if (const auto signal = supervisor_.interrupt()) return exit_by_signal + *signal;
  return static_cast<int>(refused_ > 0 ? ExitStatus::bad_input
                                       : harness::exit_status(report_.cases));
}

}  // namespace reprise::harness
