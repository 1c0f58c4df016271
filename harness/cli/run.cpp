// `run`: refuse what can be refused, run the cases one by one, and write the report.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "harness/cli/commands.hpp"
#include "harness/cli/screen.hpp"
#include "harness/report/conclude.hpp"
#include "harness/report/table.hpp"
#include "harness/run/supervisor.hpp"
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

std::vector<PreparedCase> prepare_cases(const Invocation& invocation, const RunRequest& request) {
  std::vector<PreparedCase> cases;
  for (Case& task : select_cases(request.selection, invocation.workloads)) {
    if (request.time_limit) task.time_limit = request.time_limit;
    naming_the_case(task,
                    [&] { cases.emplace_back(invocation.workloads, task).require_host_memory(); });
  }
  return cases;
}

void require_save_folder(const RunRequest& request, const std::vector<PreparedCase>& cases) {
  if (request.options.save.empty()) return;
  if (cases.size() != 1) {
    throw InputError(fmt::format("--save needs one case, and {} are selected: use --case or --set",
                                 cases.size()));
  }
  make_folder(request.options.save);
  require_writable(Path(request.options.save) / "trial");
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

int run_command(const Invocation& invocation, const RunRequest& request) {
  const std::vector<PreparedCase> cases = prepare_cases(invocation, request);
  require_save_folder(request, cases);
  require_report_file(request.output, cases, suite_file(request.selection));
  Supervisor supervisor(invocation.executable, request.options);
  Report report{probe_machine(supervisor, request, cases), invocation.executable,
                invocation.command};

  const Screen screen(request.output);
  screen.print(format_machine(report.machine));
  if (build_info().build_type != "release" && !request.options.once) {
    std::cerr << "warning: this is not a release build, so its times mean little\n";
  }

  std::size_t refused = 0;
  for (const PreparedCase& prepared : cases) {
    const Case& task = prepared.task();
    const bool silent = supervisor.interrupt().has_value();
    std::optional<ProgressLine> line;
    if (!silent) {
      line.emplace(fmt::format("[{}/{}] {}", report.cases.size() + 1, cases.size(), label(task)));
    }
    const auto [record, bad_input] =
        supervisor.run(prepared, report.machine, task.time_limit.value_or(default_time_limit),
                       [&](const std::string& activity) { line->show(activity); });
    line.reset();
    report.cases.push_back(record);
    if (bad_input) {
      ++refused;
      std::cerr << fmt::format("reprise: {}: {}\n", label(task), record.reason.value_or(""));
    } else if (!silent) {
      screen.print_case(record, prepared.workload());
    }
  }

  const std::optional<int> signal = supervisor.interrupt();
  if (signal) report.interrupted = signal_name(*signal);
  // With nothing to tell, an older report is worth more than a new one.
  if (refused == 0 || refused < cases.size()) screen.deliver(report, format_summary(report));
  if (signal) return exit_by_signal + *signal;
  return static_cast<int>(refused > 0 ? ExitStatus::bad_input : exit_status(report.cases));
}

}  // namespace reprise::harness
