#include <fmt/format.h>

#include <memory>

#include "harness/cli/options.hpp"

namespace reprise::harness {
namespace {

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
    add_whole(command, "--runs", "Of a Monte Carlo port, for each case", 4, 1e6,
              validation.port.runs);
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
    add_report(command, request_.output);
  }

  int carry_out(const Invocation& invocation) {
    Validation& validation = request_.validation;
    std::ranges::transform(settings_, std::back_inserter(validation.settings), parse_setting);
    std::ranges::transform(supports_, std::back_inserter(validation.supports), parse_setting);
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

}  // namespace

Actions add_validate_command(CLI::App& app, const Invocation& invocation) {
  CLI::App* command =
      app.add_subcommand("validate", "Tell whether your own port is right, and how fast");
  const auto options = std::make_shared<ValidateOptions>(*command);
  return {{command, [options, &invocation] { return options->carry_out(invocation); }}};
}

}  // namespace reprise::harness
