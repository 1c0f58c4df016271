// `measure`: the times of one command, with no spec and no check.
#include <fmt/format.h>

#include <memory>

#include "harness/cli/options.hpp"
#include "harness/cli/report_destination.hpp"
#include "harness/cli/screen.hpp"
#include "harness/core/arrays/hash.hpp"
#include "harness/core/device/program_trace.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/report/figures.hpp"
#include "harness/core/report/pool.hpp"
#include "harness/core/report/table.hpp"
#include "harness/core/support/commit.hpp"
#include "harness/runner/run/program_timer.hpp"

namespace reprise::harness {
namespace {

constexpr auto nothing_was_checked = "nothing was checked, but for its exit status";

struct MeasureRequest {
  std::vector<std::string> words;
  Port port{.time_limit = default_time_limit};
  std::string name = "command";
  RunOptions options;
  int repetitions = 1;
  std::string output = "reprise-report.json";
};

class CommandMeasurer {
 public:
  CommandMeasurer(const Invocation& invocation, const MeasureRequest& request)
      : invocation_(invocation), request_(request) {}

  int run() {
    report_.machine = supervisor_.probe(programs_may_use_a_gpu());
    if (!programs_may_use_a_gpu())
      report_.machine.no_gpu_reason = "there is no NVIDIA driver, or CUDA_VISIBLE_DEVICES is empty";
    report_.users_commit = commit_of({command_.file().parent_path(), ""});
    screen_.print(format_machine(report_.machine));
    for (int turn = 0; turn < request_.repetitions; ++turn) {
      const ProgressLine line(
          fmt::format("[{}/{}] {}", turn + 1, request_.repetitions, printable(code_.command)),
          true);
      const CaseRecord record = take_turn(turn);
      if (supervisor_.interrupt()) break;
      report_.cases.push_back(record);
      destination_.keep_progress(report_);
      if (is_failure(record.status)) break;
    }
    const std::optional<int> signal = supervisor_.interrupt();
    if (signal) report_.interrupted = signal_name(*signal);
    for (const CaseRecord& record : pool_repetitions(report_.cases))
      screen_.print(format_command(record.runs.front()));
    screen_.print(destination_.store(report_, !signal));
    return signal ? exit_by_signal + *signal : static_cast<int>(exit_status(report_.cases));
  }

 private:
  // An argument may be a file that it writes, so only the program is hashed.
  Code describe_code() const {
    Code code{shell_command(request_.words)};
    if (std::error_code absent; std::filesystem::is_regular_file(command_.file(), absent))
      code.files[command_.file()] = hash_file(command_.file());
    return code;
  }

  ProgramTimes run_once(const Environment& environment) const {
    const ProgramEnd end =
        run_command(command_, request_.port, {.environment = environment, .is_interrupted = [&] {
                                                return supervisor_.interrupt().has_value();
                                              }});
    if (supervisor_.interrupt()) throw PortDeclined();
    if (!end.mishap.empty()) throw PortFailure(with_last_words(end.mishap, end));
    return end.times;
  }

  // The arguments are the parameters, so that `compare` tells other work from another build.
  CaseRecord take_turn(int turn) {
    CaseRecord record{.workload = "measure",
                      .name = request_.name,
                      .params = {{"arguments", std::ssize(command_.words) - 1}},
                      .repeat = invocation_.command,
                      .repetition = turn};
    for (std::size_t i = 1; i < command_.words.size(); ++i)
      record.params[fmt::format("argument{}", i)] = command_.words[i];
    RunRecord& run = record.runs.emplace_back(RunRecord{.impl = port_name,
                                                        .role = Role::port,
                                                        .processor = Processor::cpu,
                                                        .code = code_,
                                                        .diagnosis = {nothing_was_checked}});
    try {
      const ProgramTimes first = run_once({});
      run.energy = time_program(
          {std::bind_front(&CommandMeasurer::run_once, this), first, request_.repetitions > 1},
          report_.machine, run);
      if (run.seconds) run.end_to_end_seconds = run.seconds->median;
      if (!run.missing && run.processor == Processor::gpu && !run.trace)
        run.missing = run.unmeasured.at("trace");
      run.status = Status::pass;
    } catch (const PortFailure& failure) {
      run.status = Status::fail;
      run.reason = failure.what();
    } catch (const PortDeclined&) {
      return record;
    }
    for (const char* field : {"setup_seconds", "throughput", "peak_memory_bytes", "ceiling_share"})
      run.unmeasured[field] = "a command's work is not known";
    conclude(record);
    return record;
  }

  const Invocation& invocation_;
  const MeasureRequest& request_;
  Command command_{request_.words};
  Code code_ = describe_code();
  ReportDestination destination_{request_.output};
  Screen screen_{destination_.is_standard_output()};
  Supervisor supervisor_{invocation_.executable, request_.options};
  Report report_{.executable = invocation_.executable, .command = invocation_.command};
};

}  // namespace

Actions add_measure_command(CLI::App& app, const Invocation& invocation,
                            const std::vector<std::string>& arguments) {
  CLI::App* command =
      app.add_subcommand("measure", "Time any command, and the kernels and copies within it");
  const auto request = std::make_shared<MeasureRequest>();
  MeasureRequest& given = *request;
  command->add_option("COMMAND", given.words, "After --, with its arguments")
      ->required()
      ->type_name("");
  add_time_pattern(*command, given.port.time_pattern);
  add_repeat(*command, "Turns, for an interval that `compare` can gate on (default 1)",
             given.repetitions);
  command->add_option("--name", given.name, "Of the case in the report (default command)")
      ->type_name("NAME");
  add_text(*command, "--time-limit", "SECONDS",
           fmt::format("For each run (default {})", default_time_limit),
           [&](const std::string& text) {
             given.port.time_limit = parse_seconds("--time-limit", text);
           });
  add_device(*command, given.options.device);
  command->add_flag_callback(
      "--no-energy", [&] { given.options.energy = false; }, "Do not read the energy counter");
  add_report(*command, given.output);
  return {{command, [request, arguments, &invocation] {
             // CLI11 would take a word such as [1,2] for a list.
             const auto mark = std::ranges::find(arguments, "--");
             if (mark != arguments.end()) request->words.assign(mark + 1, arguments.end());
             if (request->words.empty()) throw InputError("the command comes after --");
             return CommandMeasurer(invocation, *request).run();
           }}};
}

}  // namespace reprise::harness
