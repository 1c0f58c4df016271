// `run`: refuse what can be refused, run the cases one by one, and write the report.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "harness/cli/commands.hpp"
#include "harness/report/conclude.hpp"
#include "harness/report/report_file.hpp"
#include "harness/report/table.hpp"
#include "harness/run/supervisor.hpp"
#include "harness/support/build_info.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

constexpr int exit_by_signal = 128;

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// One line that rewrites itself on a terminal, and a line for each case in a log.
class ProgressLine {
 public:
  explicit ProgressLine(std::string prefix) : prefix_(std::move(prefix)) {
    if (!live_) std::cerr << prefix_ << "\n";
    show("");
  }
  ~ProgressLine() { std::cerr << (live_ ? erase : ""); }

  void show(const std::string& activity) const {
    if (live_) std::cerr << fmt::format("{}{:.79}", erase, prefix_ + " " + activity);
  }

 private:
  static constexpr const char* erase = "\r\033[K";
  std::string prefix_;
  bool live_ = is_capable_terminal(STDERR_FILENO);
};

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

void require_report_file(const RunRequest& request, const std::vector<PreparedCase>& cases) {
  if (request.output == "-") return;
  require_writable(request.output);
  const auto protect = [&](const std::string& input) {
    if (std::error_code absent; std::filesystem::equivalent(input, request.output, absent)) {
      throw InputError(fmt::format("the report would overwrite the input '{}'", input));
    }
  };
  if (const auto file = suite_file(request.selection)) protect(*file);
  for (const PreparedCase& prepared : cases) std::ranges::for_each(prepared.input_files(), protect);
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

void deliver(const Report& report, const std::string& output, std::ostream& screen) {
  screen << format_summary(report) << std::flush;
  const std::string text = format_report(report);
  if (output != "-") {
    write_atomically(output, {text});
    screen << "Report: " << output << "\n";
  } else if (!(std::cout << text << std::flush)) {
    throw InputError("cannot write the report to standard output");
  }
}

}  // namespace

int run_command(const Invocation& invocation, const RunRequest& request) {
  const std::vector<PreparedCase> cases = prepare_cases(invocation, request);
  require_save_folder(request, cases);
  require_report_file(request, cases);
  Supervisor supervisor(invocation.executable, request.options);
  Report report{probe_machine(supervisor, request, cases), invocation.executable,
                invocation.command};

  const bool stdout_is_free = request.output != "-";
  std::ostream& screen = stdout_is_free ? std::cout : std::cerr;
  const bool colour = is_capable_terminal(stdout_is_free ? STDOUT_FILENO : STDERR_FILENO) &&
                      std::getenv("NO_COLOR") == nullptr;
  screen << format_machine(report.machine) << std::flush;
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
      const auto& observables = prepared.workload().observables;
      screen << format_case(record, observables.empty() ? "" : observables.front().name, colour)
             << std::flush;
    }
  }

  const std::optional<int> signal = supervisor.interrupt();
  if (signal) report.interrupted = signal_name(*signal);
  // With nothing to tell, an older report is worth more than a new one.
  if (refused == 0 || refused < cases.size()) deliver(report, request.output, screen);
  if (signal) return exit_by_signal + *signal;
  return static_cast<int>(refused > 0 ? ExitStatus::bad_input : exit_status(report.cases));
}

}  // namespace reprise::harness
