#include <fmt/format.h>

#include <memory>

#include "harness/cli/tools.hpp"
#include "harness/runner/run/supervisor.hpp"

namespace reprise::harness {
namespace {

// A bare 5 could be meant as 5%, and would let a sixfold slowdown pass.
double parse_margin(const std::string& option, std::string text) {
  const bool in_percent = text.ends_with('%');
  if (in_percent) text.pop_back();
  const double value =
      std::get<double>(parse_value(real_parameter(option.c_str(), "", 0, 1e6, ""), text));
  if (!in_percent && value >= 1) {
    throw InputError(fmt::format(
        "{0} {1} is ambiguous: write {1}% for a percentage, or a fraction under 1", option, text));
  }
  return in_percent ? value / 100 : value;
}

void add_margin(CLI::App& command, const std::string& name, const std::string& help,
                double& margin) {
  add_text(command, name, "P%", fmt::format("{} (default {:g}%)", help, 100 * margin),
           [name, &margin](const std::string& text) { margin = parse_margin(name, text); });
}

void add_output(CLI::App& command, const std::string& formats, OutputRequest& output) {
  add_text(command, "--format", "NAME", "text (the default), markdown, html, " + formats,
           [&](const std::string& text) { output.format = text; });
  add_repeatable(command, "-o,--output", "FILE", "Its extension tells the format. Can be repeated",
                 output.files);
}

void add_scope(CLI::App& command, Scope& scope) {
  add_text(command, "--filter", "REGEX", "Only the benchmarks whose names match",
           [&](const std::string& text) { scope.set_filter(text); });
  command.add_option("--removed", "These were removed or skipped on purpose. Can be repeated")
      ->type_name("REGEX")
      ->take_all()
      ->each([&](const std::string& text) { scope.add_removed(text); });
}

void add_clock(CLI::App& command, Clock& clock) {
  command.add_flag_callback(
      "--cpu-time", [&] { clock = Clock::cpu; },
      "Take the CPU time, which Google Benchmark's and hyperfine's files have");
}

void add_counter_rules(CLI::App& command, GateRules& rules) {
  add_text(command, "--error-factor", "X",
           fmt::format("An error may grow this many times (default {:g})", rules.error_factor),
           [&rules](const std::string& text) {
             rules.error_factor = std::get<double>(
                 parse_value(real_parameter("--error-factor", "", 1, 1e30, ""), text));
           });
  command.add_option("--counter", "Gate it: NAME, NAME=higher or NAME=lower,5%. Can be repeated")
      ->type_name("RULE")
      ->take_all()
      ->each([&rules](const std::string& text) {
        rules.counters.push_back(parse_counter_rule(text));
      });
}

Action define_reproduce(CLI::App& command, const Invocation& invocation) {
  const auto request = std::make_shared<ReproduceRequest>();
  RunRequest& run = request->run;
  command.add_option("WORKLOAD", run.selection.workloads, "Default: all")->type_name("");
  command.add_option("--spec", request->study, "A study of your own: its programs and claims")
      ->type_name("FILE")
      ->excludes("WORKLOAD");
  CLI::Option* from =
      add_repeatable(command, "--from", "REPORT",
                     "Judge this report, or folder of reports, and run nothing", request->from);
  add_text(command, "--format", "NAME",
           "Of the verdicts: text (the default), markdown, html, json or junit",
           [request](const std::string& text) { request->format = text; });
  for (CLI::Option* option :
       {add_repeat(command, "Run each case in N processes (default 1; 5 for a study)",
                   run.repetitions),
        command.add_flag_callback(
            "--no-build", [&run] { run.builds = false; }, "Skip the study's build command"),
        add_device(command, run.options.device),
        command.add_flag("--require-gpu", run.require_gpu, "Exit 3 if there is no usable GPU"),
        command.add_flag_callback(
            "--no-energy", [&run] { run.options.energy = false; }, "Skip the energy pass"),
        add_text(command, "--time-limit", "SECONDS",
                 fmt::format("For each case (default {}, and more for long GPU work)",
                             default_time_limit),
                 [&run](const std::string& text) {
                   run.time_limit = parse_seconds("--time-limit", text);
                 }),
        add_report(command, run.output)}) {
    option->excludes(from);
  }
  const auto folder = std::make_shared<std::string>();
  const CLI::Option* init =
      command.add_option("--init", *folder, "Write a small study that works, to start from")
          ->type_name("DIR");
  return [request, folder, init, &command, &invocation] {
    if (init->count() == 0) return reproduce_command(invocation, *request);
    if (command.parse_order().size() > 1) throw InputError("--init takes no other argument");
    return study_starter_command(*folder);
  };
}

Action define_compare(CLI::App& command) {
  const auto request = std::make_shared<CompareRequest>();
  const auto sides = std::make_shared<std::vector<std::string>>();
  command.add_option("RESULTS", *sides, "OLD and NEW: each a result file, or a folder of them")
      ->type_name("");
  command.add_option("--old", request->before, "Instead of OLD: several files")->type_name("FILE");
  command.add_option("--new", request->after, "Instead of NEW: several files")->type_name("FILE");
  add_comparing_options(command, *request);
  add_margin(command, "--wide-margin", "With one process run a side, a change must pass this",
             request->rules.wide_margin);
  return [request, sides] {
    if (sides->size() == 2 && request->before.empty() && request->after.empty()) {
      request->before = {sides->front()};
      request->after = {sides->back()};
    } else if (!sides->empty() || request->before.empty() || request->after.empty()) {
      throw InputError(
          "compare needs OLD and NEW, each a file or a folder; or --old FILE... --new FILE...");
    }
    if (const auto status = compare_if_costs(*request)) return *status;
    return compare_command(*request);
  };
}

Action define_interleave(CLI::App& command) {
  const auto request = std::make_shared<InterleaveRequest>();
  command.add_option("OLD", request->commands[0], "A shell command, with {} for its result file")
      ->required()
      ->type_name("");
  command.add_option("NEW", request->commands[1], "The same for the other build")
      ->required()
      ->type_name("");
  add_repeat(command, fmt::format("Runs of each (default {})", request->repetitions),
             request->repetitions);
  command.add_option("-o,--output", request->folder, "Gets the folders old and new")
      ->required()
      ->type_name("DIR");
  return [request] { return interleave_command(*request); };
}

Action define_history(CLI::App& command) {
  const auto request = std::make_shared<HistoryRequest>();
  command.add_option("DIR", request->places, "A folder of result files, or the files")
      ->required()
      ->type_name("");
  add_margin(command, "--margin", "A smaller change is left out", request->rules.margin);
  add_counter_rules(command, request->rules);
  command.add_flag("--by-name", request->by_name, "Order the files by name, and not by date");
  add_scope(command, request->scope);
  add_clock(command, request->clock);
  add_output(command, "or json", request->output);
  return [request] { return history_command(*request); };
}

Action define_render(CLI::App& command, const Workloads& workloads) {
  const auto request = std::make_shared<RenderRequest>();
  command.add_option("REPORT", request->places, "Reports from one machine, or a folder of them")
      ->required()
      ->type_name("");
  add_repeatable(command, "--history", "DIR", "Add the history of these results", request->history);
  add_output(command, "junit, csv, github-action-benchmark or bencher", request->output);
  return [request, &workloads] { return render_command(*request, workloads); };
}

}  // namespace

void add_comparing_options(CLI::App& command, CompareRequest& request) {
  GateRules& rules = request.rules;
  command.add_flag("--strict", rules.strict, "Exit 4 also if noise leaves a time undecided");
  add_scope(command, request.scope);
  add_margin(command, "--margin", "A smaller change of time is the same", rules.margin);
  command.add_option("--margin-of", "The margin of the benchmarks that match. Can be repeated")
      ->type_name("REGEX=P%")
      ->take_all()
      ->each([&request](const std::string& text) {
        const std::size_t equals = text.rfind('=');
        if (equals == std::string::npos)
          throw InputError(fmt::format("--margin-of must be such as '^sort=5%', not '{}'", text));
        request.scope.add_margin(text.substr(0, equals),
                                 parse_margin("--margin-of", text.substr(equals + 1)));
      });
  add_margin(command, "--energy-margin", "For energy", rules.energy_margin);
  add_margin(command, "--memory-margin", "For peak memory", rules.memory_margin);
  add_counter_rules(command, rules);
  const auto add_one_clock = [&](const char* name, Clock clock, const char* help) {
    return command.add_flag_callback(
        name, [&request, clock] { request.rules.clock = request.clock = clock; }, help);
  };
  add_one_clock("--cpu-time", Clock::cpu, "Take the CPU time, where the files have it")
      ->excludes(add_one_clock("--real-time", Clock::real,
                               "Take the real time, even where another measure is quieter"));
  add_output(command, "junit or json", request.output);
}

Actions add_result_commands(CLI::App& app, const Invocation& invocation) {
  Actions actions;
  const auto add = [&](const char* name, const char* help, const auto& define,
                       const auto&... more) {
    CLI::App* command = app.add_subcommand(name, help);
    actions[command] = define(*command, more...);
  };
  add("reproduce", "Tell whether the papers' claims hold on this GPU", define_reproduce,
      invocation);
  add("compare", "Tell whether anything got slower or less accurate", define_compare);
  add("interleave", "Run two builds in turns, for compare", define_interleave);
  add("history", "Find steps and drift in many results", define_history);
  add("render", "Turn reports into HTML, Markdown, JUnit or CSV", define_render,
      invocation.workloads);
  return actions;
}

}  // namespace reprise::harness
