#include "harness/cli/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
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
                      const std::vector<PreparedCase>& cases) {
  // Asking for a device other than the first means that one is expected.
  const bool required = request.require_gpu || request.options.device != 0;
  Machine machine =
      supervisor.probe(required || std::ranges::any_of(cases, &PreparedCase::wants_gpu));
  if (required && !machine.gpu && !supervisor.interrupt()) {
    throw EnvironmentError(fmt::format("no usable GPU as device {}: {}", request.options.device,
                                       machine.no_gpu_reason.value_or("")));
  }
  for (const PreparedCase& prepared : cases) {
    if (!machine.gpu) break;
    naming_the_case(prepared.task(), [&] { prepared.require_device_memory(*machine.gpu); });
  }
  return machine;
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
      report_{probe_machine(supervisor_, request, cases_), invocation.executable,
              invocation.command} {}

void Batch::run(const Show& show) {
  if (build_info().build_type != "release" && !request_.options.once) {
    std::cerr << "warning: this is not a release build, so its times mean little\n";
  }
  for (int repetition = 0; repetition < request_.repetitions; ++repetition) {
    for (std::size_t i = 0; i < cases_.size(); ++i) run_case(i, repetition, show);
    if (supervisor_.interrupt() || refused_ > 0) break;
  }
  if (const auto signal = supervisor_.interrupt()) report_.interrupted = signal_name(*signal);
}

void Batch::run_case(std::size_t index, int repetition, const Show& show) {
  const PreparedCase& prepared = cases_[index];
  const Case& task = prepared.task();
  const bool silent = supervisor_.interrupt().has_value();
  std::optional<ProgressLine> line;
  if (!silent) {
    line.emplace(fmt::format("[{}/{}] {}", report_.cases.size() + 1,
                             cases_.size() * request_.repetitions, label(task)));
  }
  auto [record, bad_input] =
      supervisor_.run(prepared, report_.machine, task.time_limit.value_or(default_time_limit),
                      [&](const std::string& activity) { line->show(activity); });
  line.reset();
  record.repetition = repetition;
  report_.cases.push_back(record);
  if (bad_input) {
    ++refused_;
    std::cerr << fmt::format("reprise: {}: {}\n", label(task), record.reason.value_or(""));
  } else if (!silent && repetition + 1 == request_.repetitions) {
    std::vector<CaseRecord> repetitions;
    for (std::size_t i = index; i < report_.cases.size(); i += cases_.size()) {
      repetitions.push_back(report_.cases[i]);
    }
    show(pool_repetitions(repetitions).front(), prepared.workload());
  }
}

int Batch::exit_status() const {
  if (const auto signal = supervisor_.interrupt()) return exit_by_signal + *signal;
  return static_cast<int>(refused_ > 0 ? ExitStatus::bad_input
                                       : harness::exit_status(report_.cases));
}

}  // namespace reprise::harness
