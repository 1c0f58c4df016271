#include "harness/cli/cli.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <sstream>

#include "harness/cli/options.hpp"
#include "harness/cli/shell.hpp"
#include "harness/cli/tools.hpp"
#include "harness/core/support/build_info.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/runner/run/messages.hpp"
#include "harness/runner/run/worker.hpp"

namespace reprise::harness {
namespace {

constexpr auto exit_statuses =
    "Exit status: 0 all held; 1 a check failed, a claim did not hold or something regressed;\n"
    "2 bad usage or input; 3 the environment lacks something required;\n"
    "4 inconclusive: something was not run, compared or tested.";

// CLI11 would say only that a word was not expected.
void suggest_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (!word.starts_with('-')) index_of_name("command", word, names);
}

int dispatch(int argc, char** argv, const Workloads& workloads) {
  const Invocation invocation{argv[0], shell_command({argv, argv + argc}), workloads};
  CLI::App app(
      "Runs serial references and CUDA kernels on the same inputs, checks that they\n"
      "agree, and reports speedup, energy and error.",
      "reprise");
  app.ignore_case()->require_subcommand(1)->footer(exit_statuses);
  app.set_version_flag("--version", "reprise " + build_info().version);

  const CLI::App* list = app.add_subcommand("list", "List the workloads");
  CLI::App* describe = app.add_subcommand("describe", "Show a workload's parameters and cases");
  std::string described;
  describe->add_option("WORKLOAD", described)->required()->type_name("");

  CLI::App* doctor = app.add_subcommand("doctor", "Show the build, the GPU and its ceilings");
  std::optional<std::string> results;
  add_text(*doctor, "--results", "DIR", "Instead, list the reports that other code produced",
           [&](const std::string& text) { results = text; });
  int device = 0;
  add_device(*doctor, device);

  Actions actions = add_run_commands(app, invocation);
  actions.merge(add_validate_command(app, invocation));
  actions.merge(add_measure_command(app, invocation, {argv, argv + argc}));
  actions.merge(add_result_commands(app, invocation));
  actions.merge(add_gate_commands(app));
  actions.merge(add_tool_commands(app, invocation, argc > 1 ? argv[1] : ""));

  if (argc == 1 || same_name(argv[1], "help")) {
    (argc == 1 ? std::cerr : std::cout) << app.help();
    return static_cast<int>(argc == 1 ? ExitStatus::bad_input : ExitStatus::held);
  }
  suggest_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    return app.exit(answered);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see --help)", error.what()));
  }

  for (const auto& [command, action] : actions) {
    if (command->parsed()) return action();
  }
  if (list->parsed()) return list_command(workloads);
  if (describe->parsed()) return describe_command(workloads.find(described));
  if (results) return stale_results_command(*results);
  return doctor_command(invocation, device);
}

int complain(const std::exception& error, ExitStatus status) {
  std::istringstream message(fmt::format("reprise: {}", error.what()));
  for (std::string line; std::getline(message, line);) std::cerr << printable(line) << "\n";
  return static_cast<int>(status);
}

}  // namespace

int run_cli(int argc, char** argv, const std::vector<Path>& folders,
            const Workloads::Amend& amend) {
  try {
    const Workloads workloads(folders, amend);
    if (argc == 2 && std::string_view(argv[1]) == worker_argument) {
      serve_jobs(workloads);
      return 0;
    }
    // `reprise run | head` should still write its report.
    std::signal(SIGPIPE, SIG_IGN);
    const int status = dispatch(argc, argv, workloads);
    if (status < exit_by_signal) require_output_delivered();
    return status;
  } catch (const StoppedBySignal& stop) {
    return exit_by_signal + stop.signal;
  } catch (const InputError& error) {
    return complain(error, ExitStatus::bad_input);
  } catch (const std::bad_alloc&) {
    return complain(std::runtime_error("out of host memory"), ExitStatus::environment);
  } catch (const std::exception& error) {
    return complain(error, ExitStatus::environment);
  }
}

}  // namespace reprise::harness
