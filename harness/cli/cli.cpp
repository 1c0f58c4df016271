#include "harness/cli/cli.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <sstream>

#include "harness/cli/options.hpp"
#include "harness/run/messages.hpp"
#include "harness/run/worker.hpp"
#include "harness/support/build_info.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

constexpr auto exit_statuses =
    "Exit status: 0 all held; 1 a check failed, a claim did not hold or something regressed;\n"
    "2 bad usage or input; 3 the environment lacks something required; 4 inconclusive.";

// `validate` has several forms, which share their options.
class ValidateOptions {
 public:
  explicit ValidateOptions(CLI::App& command) : command_(command) {
    Validation& validation = request_.validation;
    const auto add = [&](const char* name, const char* type, const char* help, auto& value) {
      return command.add_option(name, value, help)->type_name(type);
    };
    const auto real = [&](const char* name, const char* help, std::optional<double>& value,
                          double least) {
      return add_text(command, name, "X", help, [=, &value](const std::string& text) {
        value = std::get<double>(parse_value(real_parameter(name, "", least, 1, ""), text));
      });
    };
    add("WORKLOAD", "", "One of ours, to check a port of", validation.workload);
    auto* port = add("--port", "COMMAND", "Your program, or a shared library (.so)",
                     validation.port.program);
    auto* spec = add("--spec", "FILE", "Your own problem, in place of a workload", validation.spec)
                     ->excludes("WORKLOAD");
    auto* reference =
        add("--reference", "COMMAND", "Its reference, if the spec names none", validation.reference)
            ->needs(spec);
    auto* expected = add("--expected", "DIR", "Compare these outputs", outputs_.expected)
                         ->excludes("WORKLOAD", port, reference);
    add("--got", "DIR", "With these", outputs_.got)->needs(expected);
    expected->needs("--got");
    add("--init", "LANGUAGE DIR", "Write a starter port in c, cuda, python or fortran", starter_)
        ->expected(2)
        ->needs("WORKLOAD")
        ->excludes(port);
    add_repeatable(command, "--set", "KEY=VALUE", "Check one case of your own", settings_);
    add_repeatable(command, "--supports", "KEY=VALUES",
                   "Leave out other cases: dtype=f32,f64 or n=1..4096", supports_);
    add_text(command, "--precision", "TYPE",
             "The arithmetic that the port declares: f16, f32 or f64",
             [&](const std::string& text) { validation.port.precision = parse_precision(text); });
    command.add_flag("--thorough", validation.thorough, "More and larger cases");
    add_text(command, "--seed", "N", "Default: drawn at random",
             [&](const std::string& text) { validation.seed = parse_seed(text); });
    real("--margin", "The relative bias that a Monte Carlo check must rule out",
         validation.port.margin, 1e-12)
        ->excludes(expected);
    add_text(command, "--runs", "N", "Of a Monte Carlo port, for each case",
             [&](const std::string& text) {
               validation.port.runs = std::get<std::int64_t>(
                   parse_value(integer_parameter("--runs", "", 4, 1e6, ""), text));
             });
    real("--tolerance", "For --expected: the limit, relative to the largest value",
         outputs_.tolerance, 0)
        ->needs(expected);
    add_text(command, "--time-limit", "SECONDS",
             fmt::format("For each call of the port (default {})", Port().time_limit),
             [&](const std::string& text) {
               validation.port.time_limit = parse_seconds("--time-limit", text);
             });
    add("--keep", "DIR", "A new folder for the files of a failure", request_.keep);
    add_device(command, request_.options.device);
    command.add_flag("--once", request_.options.once, "Check, and leave out the timed case");
    command.add_flag_callback(
        "--no-energy", [&] { request_.options.energy = false; }, "Skip the energy pass");
    add("-o,--output", "FILE", "The report (default reprise-report.json); - is standard output",
        request_.output);
  }

  int carry_out(const Invocation& invocation) {
    Validation& validation = request_.validation;
    std::ranges::transform(settings_, std::back_inserter(validation.settings), parse_setting);
    std::ranges::transform(supports_, std::back_inserter(validation.supports), parse_setting);
    if (request_.output == "/dev/stdout") request_.output = "-";
    if (!starter_.empty())
      return starter_command(find_workload(invocation.workloads, validation.workload), starter_[0],
                             starter_[1]);
    if (command_.count("--expected") == 0) return validate_command(invocation, request_);
    outputs_.spec = validation.spec;
    outputs_.settings = validation.settings;
    outputs_.precision = validation.port.precision;
    if (command_.count("--output") > 0) outputs_.output = request_.output;
    return validate_outputs_command(invocation, outputs_);
  }

 private:
  const CLI::App& command_;
  ValidateRequest request_;
  OutputsRequest outputs_;
  std::vector<std::string> settings_;
  std::vector<std::string> supports_;
  std::vector<std::string> starter_;
};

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

  CLI::App* validate =
      app.add_subcommand("validate", "Tell whether your own port is right, and how fast");
  ValidateOptions validate_options(*validate);
  actions.merge(add_result_commands(app, invocation));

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
  if (describe->parsed()) return describe_command(find_workload(workloads, described));
  if (validate->parsed()) return validate_options.carry_out(invocation);
  if (results) return stale_results_command(*results);
  return doctor_command(invocation, device);
}

int complain(const std::exception& error, ExitStatus status) {
  std::istringstream message(fmt::format("reprise: {}", error.what()));
  for (std::string line; std::getline(message, line);) std::cerr << printable(line) << "\n";
  return static_cast<int>(status);
}

}  // namespace

int run_cli(int argc, char** argv, const Workloads& workloads) {
  try {
    if (argc == 2 && std::string_view(argv[1]) == worker_argument) {
      serve_one_job(workloads);
      return 0;
    }
    // `reprise run | head` should still write its report.
    std::signal(SIGPIPE, SIG_IGN);
    return dispatch(argc, argv, workloads);
  } catch (const InputError& error) {
    return complain(error, ExitStatus::bad_input);
  } catch (const std::exception& error) {
    return complain(error, ExitStatus::environment);
  }
}

}  // namespace reprise::harness
